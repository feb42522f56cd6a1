description: How far each driver has gone.
pig:
  latin: |
    months = LOAD 'fleet.truck_mileage' USING HCatLoader();
    totals = FOREACH (GROUP months BY driverid) GENERATE group AS driverid, SUM(months.miles) AS totmiles;
    STORE totals INTO 'fleet.driver_mileage' USING HCatStorer();
