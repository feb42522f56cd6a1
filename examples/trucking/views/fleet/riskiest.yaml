description: The five drivers to talk to first.
sql: |
  SELECT driverid, events, totmiles, round(riskfactor) AS miles_per_event
  FROM fleet.risk_factor
  ORDER BY riskfactor, driverid
  LIMIT 5
