joined = JOIN visits BY who LEFT, users BY id;
answer = FOREACH joined GENERATE ip, term, (city IS NULL ? 'unknown' : city);
STORE answer INTO '$OUT';
