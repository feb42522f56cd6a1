description: How often each driver did something unsafe.
pig:
  script: risky_events.pig
