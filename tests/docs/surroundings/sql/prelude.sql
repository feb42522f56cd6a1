CREATE OR REPLACE TABLE flights AS SELECT 'XY1' AS flight, range AS day, range * 10 AS delay FROM range(5);
