answer = FOREACH visits GENERATE ip, revenue, SPRINTF('%05d', seconds), seconds * 1000 + action;
STORE answer INTO '$OUT';
