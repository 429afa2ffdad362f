-- claim_submissions: take the submissions that are due, and keep those that this runtime is still at work on.
-- Checking one changes nothing, so there is no fence: if two runtimes do it, the first to store its outcome wins.
WITH kept AS (
    UPDATE submissions SET due_at = now() + make_interval(secs => :lease_seconds)
    WHERE id = ANY (ARRAY(
        SELECT id FROM submissions WHERE id = ANY (CAST(:running AS uuid[])) AND state = 'submitted'
        FOR NO KEY UPDATE SKIP LOCKED
    ))
)
UPDATE submissions SET due_at = now() + make_interval(secs => :lease_seconds)
WHERE id = ANY (ARRAY(
    SELECT id FROM submissions
    WHERE state = 'submitted' AND due_at <= now() AND id <> ALL (CAST(:running AS uuid[]))
    ORDER BY due_at LIMIT :room FOR NO KEY UPDATE SKIP LOCKED
))
RETURNING id, agent_id, plugin, action, input, reason, now() AS now
