description: The days on which a camera issued more than five times its median.
fields: {camera: string, date: date, tickets: bigint, median: double}
pig:
  script: spikes.pig
