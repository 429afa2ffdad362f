-- finish_attempts: an attempt's write, final state, receipt, audit record and message, together or not at all.
-- Only the unexpired lease of this generation, for this proposal, person and payload, may finish it. `add_task` and
-- `edit_task` judge its write. An attempt that is refused stays leased, for its worker to fail safely.
-- An ending that keeps the state only releases the attempt, for another try or another lookup.
WITH held AS (
    SELECT ending.*, attempts.chat_id, attempts.revision, attempts.state AS old_state
    FROM json_to_recordset(:endings) AS ending (
        id uuid, lease_generation bigint, proposal_id uuid, person_id bigint, payload_hash text, state text,
        receipt json, replies json, task json, edit json, reopened json, dispatched bool, due_in float
    )
    JOIN attempts USING (id, lease_generation, proposal_id, person_id, payload_hash)
    WHERE attempts.lease_owner IS NOT NULL AND attempts.due_at > now()
    ORDER BY attempts.id
    FOR NO KEY UPDATE OF attempts
),
judged AS (
    SELECT held.*, CASE
        WHEN task IS NOT NULL THEN add_task(id, lease_generation, task)
        WHEN edit IS NOT NULL THEN edit_task(id, lease_generation, edit)
        ELSE 'finished'
    END AS verdict
    FROM held
    ORDER BY person_id  -- Numbering a task locks its person's counter.
),
recipient AS (
    SELECT * FROM judged WHERE verdict = 'finished'
),
finished AS (
    UPDATE attempts
    SET state = recipient.state, lease_owner = NULL,
        receipt = CASE WHEN recipient.state = recipient.old_state THEN attempts.receipt ELSE recipient.receipt END,
        due_at = now() + make_interval(secs => recipient.due_in),
        dispatched_at = CASE WHEN recipient.dispatched THEN attempts.dispatched_at END,
        finished_at = CASE
            WHEN recipient.state = recipient.old_state THEN attempts.finished_at ELSE now()
        END
    FROM recipient
    WHERE attempts.id = recipient.id
),
-- Provably nothing changed, so the draft is the person's again.
reopened AS (
    UPDATE drafts SET state = 'ready', shown = draft.shown
    FROM recipient, json_to_record(recipient.reopened) AS draft (id uuid, shown json)
    WHERE recipient.reopened IS NOT NULL AND drafts.id = draft.id
),
audited AS (
    INSERT INTO audit (action, person_id, details)
    SELECT 'attempt.' || state, person_id,
        json_build_object('attempt_id', id, 'proposal_id', proposal_id, 'receipt', receipt)
    FROM recipient
    WHERE state <> old_state
),
{store_replies}
SELECT id, verdict FROM judged
