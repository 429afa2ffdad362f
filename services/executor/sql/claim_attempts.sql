-- claim_attempts: lease attempts that are queued or whose lease has ended, with what was approved and whether it still may run.
WITH leased AS (
    UPDATE attempts
    SET state = 'executing', lease_owner = :worker, lease_generation = lease_generation + 1, tries = tries + 1,
        due_at = now() + make_interval(secs => :lease_seconds)
    WHERE id = ANY (ARRAY(
        SELECT id FROM attempts WHERE due_at <= now() ORDER BY due_at LIMIT :room FOR NO KEY UPDATE SKIP LOCKED
    ))
    RETURNING id, lease_generation, tries, proposal_id, payload_hash, person_id, message_id, created_at, now()
)
SELECT leased.*, proposal.draft_id, proposal.version, proposal.payload, proposal.contract_digest,
    coalesce((SELECT allowed FROM proposal_authority WHERE proposal_id = leased.proposal_id), false) AS allowed
FROM leased
LEFT JOIN LATERAL (SELECT * FROM approved_proposals WHERE id = leased.proposal_id LIMIT 1) AS proposal ON true
