slim = FOREACH visits GENERATE ip, seconds, term;
answer = RANK slim BY seconds DESC, ip;
STORE answer INTO '$OUT';
