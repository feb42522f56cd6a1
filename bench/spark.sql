-- The jobs of jobs/, written by hand in Spark SQL. The first statements declare the inputs.
CREATE TEMPORARY VIEW tickets (ticket_id BIGINT, date STRING, plate STRING, plate_type STRING, state STRING, camera_address STRING)
USING csv OPTIONS (path '$DATA/tickets.tsv', sep '\t', quote '');
CREATE TEMPORARY VIEW hearings (ticket_id BIGINT, issue_date STRING, hearing_date STRING, result STRING)
USING csv OPTIONS (path '$DATA/hearings.tsv', sep '\t', quote '');
CREATE TEMPORARY VIEW users (id STRING, name STRING, city STRING, age INT)
USING csv OPTIONS (path '$DATA/users.tsv', sep '\t', quote '');
CREATE TEMPORARY VIEW visits (who STRING, action INT, seconds INT, term STRING, ip BIGINT, at_time STRING, revenue DOUBLE, url STRING, info STRING, links STRING)
USING csv OPTIONS (path '$DATA/visits.tsv', sep '\t', quote '');
CREATE TEMPORARY VIEW text USING text OPTIONS (path '$DATA/text.txt');

-- job anti-join
SELECT id, city FROM users ANTI JOIN visits ON id = who

-- job appeals
SELECT camera_address, count_if(result = 'Not Liable'), count(*) FROM tickets JOIN hearings USING (ticket_id) GROUP BY 1

-- job bag-flatten
SELECT substring_index(link, ',', 1), sum(CAST(substring_index(link, ',', -1) AS INT))
FROM (SELECT explode(split(substr(links, 3, length(links) - 4), '\\),\\(')) AS link FROM visits) GROUP BY 1

-- job busy-days
SELECT camera_address, date, n
FROM (SELECT camera_address, date, count(*) AS n, avg(count(*)) OVER (PARTITION BY camera_address) AS average
      FROM tickets GROUP BY 1, 2)
WHERE n > 2 * average

-- job cube
SELECT plate_type, state, camera_address, count(*) FROM tickets GROUP BY CUBE (plate_type, state, camera_address)

-- job dates
SELECT date_format(stamp, 'yyyy-MM'), hour(stamp), max(seconds)
FROM (SELECT CAST(at_time AS TIMESTAMP) AS stamp, seconds FROM visits) GROUP BY 1, 2

-- job distinct
SELECT DISTINCT date, state, camera_address FROM tickets

-- job distinct-per-group
SELECT term, count(DISTINCT who), max(seconds) FROM visits WHERE who IS NOT NULL GROUP BY 1

-- job filter-copy
SELECT * FROM tickets WHERE state = 'IL'

-- job large-join
SELECT b.state AS previous, a.state, count(*) FROM tickets a JOIN tickets b ON a.ticket_id = b.ticket_id + 1
WHERE b.plate_type = 'PAS' GROUP BY 1, 2

-- job map-lookup
SELECT substring_index(substring_index(info, 'campaign#', -1), ']', 1), sum(seconds) FROM visits GROUP BY 1

-- job nested-bags
SELECT ip, size(heavy), array_max(heavy)
FROM (SELECT ip, filter(transform(split(substr(links, 3, length(links) - 4), '\\),\\('),
                                  link -> CAST(substring_index(link, ',', -1) AS INT)), weight -> weight >= 50) AS heavy
      FROM visits)

-- job number-format
SELECT ip, revenue, lpad(seconds, 5, '0'), seconds * 1000 + action FROM visits

-- job outer-join
SELECT ip, term, coalesce(city, 'unknown') FROM visits LEFT JOIN users ON who = id

-- job rank
SELECT rank() OVER (ORDER BY seconds DESC, ip), ip, seconds, term FROM visits

-- job regex
SELECT regexp_extract(url, '^https://[^/]+/([a-z]+)/', 1), sum(seconds) FROM visits GROUP BY 1

-- job revenue
SELECT camera_address, count(ticket_id), count(ticket_id) * 100 AS revenue FROM tickets GROUP BY 1 ORDER BY revenue DESC

-- job schemaless
SELECT term, count(*) FROM visits WHERE seconds > 300 GROUP BY 1

-- job sort
SELECT * FROM tickets ORDER BY plate, ticket_id

-- job top-per-group
SELECT who, ip FROM (SELECT who, ip, row_number() OVER (PARTITION BY who ORDER BY ip DESC) AS place FROM visits WHERE who IS NOT NULL)
WHERE place <= 3

-- job top-rows
SELECT url, revenue, ip FROM visits ORDER BY revenue DESC, ip LIMIT 100

-- job word-count
SELECT word, count(*) FROM (SELECT explode(split(value, ' ')) AS word FROM text) GROUP BY 1
