SELECT plate_type, state, camera_address, count(*) FROM tickets GROUP BY CUBE (plate_type, state, camera_address)
