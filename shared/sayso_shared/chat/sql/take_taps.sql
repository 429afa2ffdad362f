-- take_taps: close each tapped presentation, once, for the person it was shown to.
-- An Approve that meets no obstacle also claims the proposal and queues its attempt. Any other press becomes an input
-- for the runtime. Accept is an Approve of a request's copy, which must also be the request's first decision.
-- Under an approval rule the proposer's Approve is 'referred', and the approver's is 'seconded' and queues the attempt.
-- Locking the chat orders the tap against messages and turns; locking the presentation reads its latest state.
WITH sender AS (
    SELECT tap.*, chats.id AS chat_id, chats.person_id, chats.revision, chats.answered, chats.unapplied,
        chats.blocked
    FROM json_to_recordset(:taps)
        AS tap (key text, channel text, address text, presentation_id uuid, choice int, attempt_id uuid)
    JOIN chats USING (channel, address)
    JOIN people ON people.id = chats.person_id AND people.active
    WHERE NOT EXISTS (SELECT FROM pauses WHERE name = 'intake')
    ORDER BY chats.id
    FOR NO KEY UPDATE OF chats
),
fresh AS (
    INSERT INTO seen (key) SELECT key FROM sender ON CONFLICT DO NOTHING RETURNING key
),
pressed AS (
    SELECT
        sender.*, shown.state, shown.pressed, shown.message_id, shown.draft_id,
        shown.choices -> shown.pressed ->> 'action' AS pressed_action,
        shown.choices -> choice ->> 'action' AS action, shown.choices -> choice -> 'value' AS value,
        shown.choices -> choice ->> 'label' AS label,
        proposal.id AS proposal_id, proposal.payload_hash, proposal.is_outside, proposal.plugin,
        proposal.action AS proposed_action, proposal.request_id, shown.revision AS shown_revision,
        CASE
            WHEN shown.choices -> choice ->> 'action' <> 'approve' THEN NULL
            WHEN proposal.state IS DISTINCT FROM 'presented' OR proposal.expires_at <= now() THEN 'expired'
            -- Made by a clock that ran fast, so its expiry says nothing.
            WHEN proposal.created_at > now() + interval '1 minute' THEN 'expired'
            WHEN proposal.contract_digest NOT IN (SELECT json_array_elements_text(:contracts))
                OR proposal.single_contracts IS NOT NULL AND EXISTS (
                    SELECT json_object_keys(proposal.single_contracts) EXCEPT SELECT json_array_elements_text(:contracts)
                )
                OR proposal.payload_hash <> 'sha256:' || encode(sha256(convert_to(proposal.payload, 'UTF8')), 'hex')
                THEN 'conflicted'
            WHEN shown.revision < sender.unapplied AND shown.draft_id IS NOT NULL THEN 'unapplied'
            WHEN proposal.baseline IS NOT NULL THEN find_staleness(proposal.baseline, proposal.plugin, sender.person_id)
        END AS obstacle
    FROM sender
    LEFT JOIN LATERAL (
        SELECT * FROM presentations WHERE id = sender.presentation_id AND chat_id = sender.chat_id FOR NO KEY UPDATE
    ) AS shown ON true
    LEFT JOIN LATERAL (
        SELECT * FROM proposals
        WHERE chat_id = sender.chat_id AND id = CAST(
            CASE WHEN shown.choices -> choice ->> 'action' = 'approve' THEN shown.choices -> choice ->> 'value' END AS uuid
        )
        LIMIT 1
    ) AS proposal ON true
),
judged AS (
    SELECT pressed.*, CASE
        WHEN action IS NULL THEN 'unknown'
        WHEN pressed_action = 'approve' THEN CASE WHEN pressed = choice THEN 'submitted' ELSE 'too_late' END
        WHEN pressed = choice THEN 'repeated'
        WHEN state <> 'active' THEN 'closed'
        WHEN revision > answered OR key NOT IN (SELECT key FROM fresh) THEN 'busy'
        WHEN action <> 'approve' OR obstacle IS NOT NULL THEN 'passed'
        WHEN request_id IS NOT NULL OR EXISTS (SELECT FROM approval_rules)
            THEN take_joint_approval(proposal_id, message_id, attempt_id)
        WHEN (SELECT allowed FROM proposal_authority WHERE proposal_id = pressed.proposal_id) THEN 'approved'
        ELSE 'forbidden'
    END AS verdict
    FROM pressed
),
closed AS (
    UPDATE presentations
    SET state = CASE WHEN obstacle IS NULL THEN 'consumed' WHEN obstacle = 'expired' THEN 'expired' ELSE 'revoked' END,
        pressed = CASE WHEN obstacle IS NULL THEN choice END
    FROM judged
    WHERE presentations.id = judged.presentation_id AND verdict IN ('approved', 'referred', 'seconded', 'passed')
),
approved AS (
    SELECT * FROM judged WHERE verdict IN ('approved', 'referred', 'seconded')
),
claimed AS (
    UPDATE proposals SET state = 'claimed' WHERE id = ANY (ARRAY(SELECT proposal_id FROM approved))
),
submitted AS (
    UPDATE drafts SET state = 'submitted', updated_at = now() WHERE id = ANY (ARRAY(SELECT draft_id FROM approved))
),
queued AS (
    INSERT INTO attempts (
        id, proposal_id, payload_hash, person_id, chat_id, message_id, is_outside, plugin, action, revision,
        tapped_revision, due_at
    )
    SELECT attempt_id, proposal_id, payload_hash, person_id, chat_id, message_id, is_outside, plugin, proposed_action,
        shown_revision, revision, now()
    FROM approved
    WHERE verdict = 'approved'
),
audited AS (
    INSERT INTO audit (action, person_id, details)
    SELECT 'proposal.approved', person_id, json_build_object(
        'proposal_id', proposal_id, 'attempt_id', attempt_id, 'payload_hash', payload_hash, 'channel', channel
    )
    FROM approved
    WHERE verdict = 'approved'
),
passed AS (
    INSERT INTO inputs (chat_id, revision, kind, body, needs_model, sent_at)
    SELECT chat_id, revision + 1, 'tap', json_build_object(
        'kind', 'tap', 'action', action, 'value', value, 'message_id', message_id, 'draft_id', draft_id,
        'obstacle', obstacle
    ), action IN ('say', 'go_on'), now()
    FROM judged
    WHERE verdict = 'passed'
),
unblocked AS (
    UPDATE chats SET blocked = false WHERE id = ANY (ARRAY(SELECT chat_id FROM approved WHERE blocked))
),
raised AS (
    UPDATE chats
    SET revision = judged.revision + 1, needs_model = action IN ('say', 'go_on'), due_at = now(), blocked = false
    FROM judged
    WHERE chats.id = judged.chat_id AND verdict = 'passed'
)
SELECT key, CASE
    WHEN verdict = 'submitted' THEN coalesce(
        (SELECT state FROM attempts WHERE proposal_id = judged.proposal_id), recall_joint_approval(proposal_id), 'queued'
    )
    WHEN verdict = 'approved' AND label = 'Accept' THEN 'accepted'
    ELSE verdict
END AS verdict, chat_id, CASE WHEN verdict = 'passed' THEN revision + 1 ELSE shown_revision END AS revision,
    -- The message, if its buttons are now closed and an unsure send may have left a second copy of it.
    CASE WHEN verdict NOT IN ('unknown', 'busy', 'forbidden', 'no_approver', 'too_many_requests') THEN (
        SELECT message_id FROM outbox
        WHERE chat_id = judged.chat_id AND message_id = judged.message_id
            AND (unsure > 0 OR sending AND created_at < now() - interval '1 second')
        LIMIT 1
    ) END AS copied
FROM judged
UNION ALL SELECT NULL, 'paused', NULL, NULL, NULL FROM pauses WHERE name = 'intake'
