counts = LOAD 'counts.tsv' AS (camera: chararray, day: chararray);
