description: Each page's requests and errors on the day.
parameters:
  day: {type: date, from: 2024-03-01}
pig:
  script: pages.pig
