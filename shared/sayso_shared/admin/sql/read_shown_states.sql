-- read_shown_states: those of :states whose lock some process holds in this database.
SELECT DISTINCT state
FROM pg_locks
JOIN unnest(CAST(:states AS text[])) AS state ON objid = abs(hashtext(state))::oid
WHERE locktype = 'advisory' AND classid = abs(hashtext('sayso state'))::oid AND objsubid = 2 AND granted
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
ORDER BY state
