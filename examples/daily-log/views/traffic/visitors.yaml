description: Visitors on the day, and in the three days that end with it.
parameters:
  day: {type: date, from: 2024-03-01}
dependsOn:
  recent: stage/requests/${day-2}..${day}
sql: |
  SELECT count(DISTINCT visitor) FILTER (WHERE day = ${day}) AS today,
         count(DISTINCT visitor) AS last_three_days
  FROM stage.requests
