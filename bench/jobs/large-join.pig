a = FOREACH tickets GENERATE ticket_id, state;
b = FOREACH (FILTER tickets BY plate_type == 'PAS') GENERATE ticket_id + 1 AS next, state AS previous;
joined = JOIN a BY ticket_id, b BY next;
answer = FOREACH (GROUP joined BY (previous, state)) GENERATE FLATTEN(group), COUNT_STAR(joined);
STORE answer INTO '$OUT';
