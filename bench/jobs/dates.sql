SELECT strftime(stamp, '%Y-%m'), hour(stamp), max(seconds) FROM (SELECT at_time::TIMESTAMP AS stamp, seconds FROM visits) GROUP BY ALL
