pairs = FOREACH tickets GENERATE date, state, camera_address;
answer = DISTINCT pairs;
STORE answer INTO '$OUT';
