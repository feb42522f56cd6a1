requests = LOAD 'requests.tsv' AS (path: chararray, millis: double);
