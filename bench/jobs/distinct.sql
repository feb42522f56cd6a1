SELECT DISTINCT date, state, camera_address FROM tickets
