unsafe = LOAD 'fleet.risky_events' USING HCatLoader();
driven = LOAD 'fleet.driver_mileage' USING HCatLoader();

risk = FOREACH (JOIN unsafe BY driverid, driven BY driverid) GENERATE
    unsafe::driverid AS driverid,
    events,
    totmiles,
    (double) totmiles / events AS riskfactor;

ranked = ORDER risk BY riskfactor, driverid;
STORE ranked INTO 'fleet.risk_factor' USING HCatStorer();
