SELECT spike.camera IS NOT NULL AS during_spike,
       count(*) AS appeals,
       round(avg((result = 'Not Liable')::INT), 2) AS success_rate
FROM city.hearings
JOIN city.tickets USING (ticket_id)
LEFT JOIN report.spikes AS spike USING (camera, date)
GROUP BY ALL
ORDER BY ALL
