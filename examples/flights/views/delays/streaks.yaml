description: Each run of two or more days on which a flight was late.
engine: local  # Spark has no NPath
sql: |
  SELECT *
  FROM npath(raw.flights PARTITION BY flight ORDER BY day,
             'LATE.LATE+',
             'LATE', delay > ${late},
             'flight, day AS first_day, size(tpath) AS days, avg(tpath.delay) AS mean_delay',
             skipsAhead = true)
  ORDER BY flight, first_day
