description: Miles and gas of each truck, one month a row.
dependsOn:
  trucks: raw/trucks
fields: {driverid: string, truckid: string, miles: int, gas: int}
pig:
  script: truck_mileage.pig
checks:
  - notNull: [driverid, miles]
