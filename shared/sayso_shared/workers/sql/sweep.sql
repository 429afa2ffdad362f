-- sweep: free the leases that nobody is working under, and say when work is next due.
-- A lease is orphaned if its owner's lock is gone, or if it is ours and we know nothing of it (its job raised, or the
-- claim's reply was lost). Lapsed leases need no sweep: they are simply due again.
-- A due time beyond the longest wait was set by a clock that ran fast. That work is due now.
-- A lease is never cut, however long: its job times out by the worker's own count, and the lease is then orphaned.
WITH orphaned AS (
    SELECT ctid
    FROM {table}
    WHERE due_at > now() AND lease_owner IS NOT NULL AND CASE
        WHEN lease_owner = :worker THEN id::text NOT IN (SELECT json_array_elements_text(:running))
        -- A restart of Postgres drops every lock, so live workers get a moment to take theirs again.
        ELSE now() > pg_postmaster_start_time() + interval '2 seconds'
            AND lease_owner NOT IN (SELECT id FROM live_workers WHERE kind = :kind)
    END
    FOR NO KEY UPDATE SKIP LOCKED
),
freed AS (
    UPDATE {table} SET lease_owner = NULL, due_at = now()
    WHERE ctid = ANY (ARRAY(SELECT ctid FROM orphaned))
    RETURNING 1
),
hastened AS (
    UPDATE {table} SET due_at = now()
    WHERE ctid = ANY (ARRAY(
        SELECT ctid
        FROM {table}
        WHERE due_at > now() + make_interval(secs => :longest_wait + 1) AND lease_owner IS NULL
        FOR NO KEY UPDATE SKIP LOCKED
    ))
    RETURNING 1
)
SELECT
    (SELECT count(*) FROM freed) AS freed,
    (SELECT count(*) FROM live_workers WHERE kind = :kind) AS workers,
    (SELECT min(due_at) FROM {table}) <= now() OR EXISTS (SELECT FROM hastened) AS due,
    (SELECT extract(epoch FROM min(due_at) - now())::float FROM {table} WHERE due_at > now()) AS next_due
