SELECT b.state, a.state, count(*) FROM tickets a JOIN tickets b ON a.ticket_id = b.ticket_id + 1 WHERE b.plate_type = 'PAS' GROUP BY ALL
