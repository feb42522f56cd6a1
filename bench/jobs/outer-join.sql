SELECT ip, term, coalesce(city, 'unknown') FROM visits LEFT JOIN users ON who = id
