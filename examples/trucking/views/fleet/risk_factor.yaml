description: Miles between a driver's unsafe events. The lower, the riskier.
fields: {driverid: string, events: bigint, totmiles: bigint, riskfactor: double}
storedAs: orc
pig:
  script: risk_factor.pig
checks:
  - unique: [driverid]
  - minRows: 1
