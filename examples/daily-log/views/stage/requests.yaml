description: The day's requests without those of monitors, compressed.
parameters:
  day: {type: date, from: 2024-03-01}
dependsOn:
  raw: stage/rawLog/${day}
pig:
  latin: |
    log = LOAD '${raw.fullPath}' AS (time: chararray, visitor: chararray, path: chararray, status: int, bytes: int);
    requests = FILTER log BY path != '/health';
    STORE requests INTO '${this.fullPath}';
  configureWith:
    output.compression.enabled: true
    output.compression.codec: org.apache.hadoop.io.compress.GzipCodec
checks:
  - notNull: [visitor, status]
