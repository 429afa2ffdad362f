-- finish_attempts: an attempt's task, final state, receipt, audit record and message, together or not at all.
-- Only the unexpired lease of this generation, for this proposal, person and payload, may finish it. A task is written
-- only if its person still has the authority. If its id is taken by an equal task, that is the same success; if by a
-- different one, nothing is overwritten. An attempt that is refused stays leased, for its worker to fail safely.
WITH held AS (
    SELECT ending.*, attempts.chat_id, attempts.message_id, attempts.created_at,
        ending.task IS NULL OR (SELECT allowed FROM proposal_authority WHERE proposal_id = ending.proposal_id) AS allowed
    FROM json_to_recordset(:endings) AS ending (
        id uuid, lease_generation bigint, proposal_id uuid, person_id bigint, payload_hash text, state text,
        receipt json, task json, messages json, late_message json, presentations json
    )
    JOIN attempts USING (id, lease_generation, proposal_id, person_id, payload_hash)
    WHERE attempts.state = 'executing' AND attempts.lease_owner IS NOT NULL AND attempts.due_at > now()
    ORDER BY attempts.id
    FOR NO KEY UPDATE OF attempts
),
written AS (
    INSERT INTO tasks (
        id, attempt_id, proposal_id, payload_hash, assignee_id, created_by, description, date, timezone, proposal_version
    )
    SELECT id, id, proposal_id, payload_hash, person_id, person_id, new.*
    FROM held, json_to_record(held.task) AS new (description text, date date, timezone text, proposal_version int)
    WHERE allowed AND held.task IS NOT NULL
    ON CONFLICT (id) DO NOTHING
    RETURNING id
),
judged AS (
    SELECT held.*, CASE
        WHEN allowed IS NOT TRUE THEN 'not_allowed'
        WHEN task IS NULL OR id IN (SELECT id FROM written) THEN 'finished'
        WHEN task_matches(id, task ->> 'description', CAST(task ->> 'date' AS date), person_id, payload_hash) THEN 'finished'
        ELSE 'collision'
    END AS verdict
    FROM held
),
ended AS (
    SELECT * FROM judged WHERE verdict = 'finished'
),
finished AS (
    UPDATE attempts
    SET state = ended.state, receipt = ended.receipt, finished_at = now(), due_at = NULL, lease_owner = NULL
    FROM ended
    WHERE attempts.id = ended.id
),
audited AS (
    INSERT INTO audit (action, person_id, details)
    SELECT 'attempt.' || state, person_id,
        json_build_object('attempt_id', id, 'proposal_id', proposal_id, 'receipt', receipt)
    FROM ended
),
presented AS (
    INSERT INTO presentations (chat_id, revision, id, message_id, draft_id, proposal_id, choices)
    SELECT chat_id, 0, new.*
    FROM ended, json_to_recordset(ended.presentations)
        AS new (id uuid, message_id uuid, draft_id uuid, proposal_id uuid, choices json)
),
-- An edit makes no sound, so a result that the person may have stopped waiting for is also sent as a new message.
sent AS (
    INSERT INTO outbox (chat_id, due_at, message_id, verb, body)
    SELECT chat_id, now(), new.*
    FROM ended, LATERAL (
        SELECT * FROM json_to_recordset(ended.messages) AS new (message_id uuid, verb text, body json)
        UNION ALL
        SELECT gen_random_uuid(), 'send', late_message WHERE ended.created_at < now() - interval '10 seconds'
    ) AS new
)
SELECT id, verdict FROM judged
