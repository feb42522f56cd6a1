SELECT url, revenue, ip FROM visits ORDER BY revenue DESC, ip LIMIT 100
