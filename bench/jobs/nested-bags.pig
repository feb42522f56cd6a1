answer = FOREACH visits {
    heavy = FILTER links BY weight >= 50;
    GENERATE ip, COUNT(heavy), MAX(heavy.weight);
};
STORE answer INTO '$OUT';
