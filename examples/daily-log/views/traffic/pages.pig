-- Both views have the parameter `day`, so the table shows this day alone.
requests = LOAD 'stage.requests' USING HCatLoader();

pages = FOREACH (GROUP requests BY path) {
    failed = FILTER requests BY status >= 500;
    GENERATE group AS path, COUNT(requests) AS hits, COUNT(failed) AS errors;
};

STORE pages INTO 'traffic.pages' USING HCatStorer();
