description: How often an appeal succeeds, for the tickets of a spike and for all others.
sql:
  script: appeals.sql
