-- mark_dispatched: from this commit on, the effect may have happened. Only the lease's holder may send it, and only
-- while the person still has the authority.
UPDATE attempts
SET dispatched_at = coalesce(dispatched_at, now())
WHERE id = :id AND lease_generation = :lease_generation AND state = 'executing' AND lease_owner IS NOT NULL
    AND due_at > now() AND (SELECT allowed FROM proposal_authority WHERE proposal_id = attempts.proposal_id)
RETURNING id
