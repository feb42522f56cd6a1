description: Flights that were punctual on a Friday, and then late all weekend.
engine: local  # Spark has no NPath
sql:
  script: bad_weekends.sql
