SELECT ip, len(heavy), list_max(heavy)
FROM (SELECT ip, [w FOR w IN [split_part(link, ',', 2)::INT FOR link IN string_split(links[3:-3], '),(')] IF w >= 50] AS heavy FROM visits)
