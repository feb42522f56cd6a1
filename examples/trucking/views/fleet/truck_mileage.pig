-- The file gets two more columns with every month, so its lines are read whole and cut up here.
lines = LOAD '${trucks.fullPath}' USING TextLoader() AS (line: chararray);
trucks = FOREACH lines GENERATE
    FLATTEN(STRSPLIT(line, ',', 4)) AS (driverid: chararray, truckid: chararray, model: chararray, months: chararray);
trucks = FILTER trucks BY LOWER(driverid) != 'driverid';

-- "9217,1914,8769,1892" becomes the rows "9217:1914" and "8769:1892".
months = FOREACH trucks GENERATE
    driverid, truckid, FLATTEN(TOKENIZE(REPLACE(months, '([^,]*),([^,]*),?', '$1:$2 '), ' ')) AS month;

mileage = FOREACH months GENERATE
    driverid,
    truckid,
    (int) REGEX_EXTRACT(month, '(.*):', 1) AS miles,
    (int) REGEX_EXTRACT(month, ':(.*)', 1) AS gas;

STORE mileage INTO '${this.fullPath}';
