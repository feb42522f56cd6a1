DEFINE Median datafu.pig.stats.Median();

tickets = LOAD 'city.tickets' USING HCatLoader();
days = FOREACH (GROUP tickets BY (camera, date)) GENERATE FLATTEN(group) AS (camera, date), COUNT(tickets) AS issued;

-- A mean would be pulled up by the very days that we are looking for.
usual = FOREACH (GROUP days BY camera) {
    counts = ORDER days BY issued;
    GENERATE group AS camera, FLATTEN(Median(counts.issued)) AS median;
};

compared = FOREACH (JOIN days BY camera, usual BY camera) GENERATE days::camera AS camera, date, issued, median;
spikes = ORDER (FILTER compared BY issued > 5 * median) BY camera, date;
STORE spikes INTO 'report.spikes' USING HCatStorer();
