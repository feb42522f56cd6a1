slim = FOREACH visits GENERATE url, revenue, ip;
answer = LIMIT (ORDER slim BY revenue DESC, ip) 100;
STORE answer INTO '$OUT';
