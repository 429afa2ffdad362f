-- claim_attempts: lease attempts that are due, with what was approved and whether it still may run.
-- Those that act outside have their own limit, so that a slow service never delays a todo.
-- A batch also waits while the plugin of any of its items is paused.
WITH inside AS (
    SELECT id FROM attempts WHERE due_at <= now() AND NOT is_outside
        AND NOT EXISTS (
            SELECT FROM pauses WHERE name IN ('execution', 'plugin:' || plugin) OR name IN (
                SELECT 'plugin:' || single.value FROM approved_proposals, json_each_text(single_contracts) AS single
                WHERE approved_proposals.id = attempts.proposal_id
            )
        )
    ORDER BY due_at LIMIT :inside_room FOR NO KEY UPDATE SKIP LOCKED
),
outside AS (
    SELECT id FROM attempts WHERE due_at <= now() AND is_outside
        AND NOT EXISTS (SELECT FROM pauses WHERE name IN ('execution', 'plugin:' || plugin))
    ORDER BY due_at LIMIT :outside_room FOR NO KEY UPDATE SKIP LOCKED
),
leased AS (
    UPDATE attempts
    SET state = CASE WHEN state = 'queued' THEN 'executing' ELSE state END,
        lease_owner = :worker, lease_generation = lease_generation + 1, tries = tries + 1,
        due_at = now() + make_interval(secs => :lease_seconds)
    WHERE id = ANY (ARRAY(SELECT id FROM inside UNION ALL SELECT id FROM outside))
    RETURNING id, lease_generation, tries, state, is_outside, dispatched_at, finished_at, proposal_id, payload_hash,
        person_id, chat_id, revision, message_id, plugin, action, created_at, now()
)
SELECT leased.*, ARRAY(SELECT name FROM pauses) AS paused,
    proposal.draft_id, proposal.payload, proposal.contract_digest, proposal.preview_hash, proposal.preview,
    proposal.goes_on, proposal.request_id,
    coalesce((SELECT allowed FROM proposal_authority WHERE proposal_id = leased.proposal_id), false) AS allowed
FROM leased
LEFT JOIN LATERAL (SELECT * FROM approved_proposals WHERE id = leased.proposal_id LIMIT 1) AS proposal ON true
