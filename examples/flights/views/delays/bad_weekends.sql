CREATE TEMP MACRO isWeekend(day) AS isodow(day) >= 6;

SELECT *
FROM npath(raw.flights PARTITION BY flight ORDER BY day,
           'PUNCTUAL.(LATE && isWeekend(day)).(LATE && isWeekend(day))',
           'LATE', delay > ${late},
           'PUNCTUAL', delay <= ${late},
           'flight, day AS friday, tpath.delay AS delays')
ORDER BY flight, friday;
