reports = LOAD 'raw.geolocation' USING HCatLoader();
unsafe = FILTER reports BY event != 'normal';
counts = FOREACH (GROUP unsafe BY driverid) GENERATE group AS driverid, COUNT(unsafe) AS events;
STORE counts INTO 'fleet.risky_events' USING HCatStorer();
