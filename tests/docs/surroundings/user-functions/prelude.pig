a = LOAD 'lines.txt' AS (line: chararray);
