description: Flights that were punctual on a Friday, and then late all weekend.
sql:
  script: bad_weekends.sql
