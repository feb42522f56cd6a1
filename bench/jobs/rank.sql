SELECT rank() OVER (ORDER BY seconds DESC, ip), ip, seconds, term FROM visits
