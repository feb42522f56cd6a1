parts = FOREACH visits GENERATE REGEX_EXTRACT(url, '^https://[^/]+/([a-z]+)/', 1) AS section, seconds;
answer = FOREACH (GROUP parts BY section) GENERATE group, SUM(parts.seconds);
STORE answer INTO '$OUT';
