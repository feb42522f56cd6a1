SELECT regexp_extract(url, '^https://[^/]+/([a-z]+)/', 1), sum(seconds) FROM visits GROUP BY ALL
