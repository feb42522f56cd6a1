stamped = FOREACH visits GENERATE ToDate(at_time) AS at, seconds;
answer = FOREACH (GROUP stamped BY (ToString(at, 'yyyy-MM'), GetHour(at))) GENERATE FLATTEN(group), MAX(stamped.seconds);
STORE answer INTO '$OUT';
