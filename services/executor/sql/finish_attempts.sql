-- finish_attempts: an attempt's write, final state, receipt, audit record and message, together or not at all.
-- Only the unexpired lease of this generation, for this proposal, person and payload, may finish it. A todo is written
-- only if its person still has the authority. If its id is taken by an equal task, that is the same success; if by a
-- different one, nothing is overwritten. An attempt that is refused stays leased, for its worker to fail safely.
-- An ending that keeps the state only releases the attempt, for another try or another lookup.
WITH held AS (
    SELECT ending.*, attempts.chat_id, attempts.revision, attempts.state AS old_state,
        (ending.task IS NULL AND ending.edit IS NULL)
            OR (SELECT allowed FROM proposal_authority WHERE proposal_id = ending.proposal_id) AS allowed
    FROM json_to_recordset(:endings) AS ending (
        id uuid, lease_generation bigint, proposal_id uuid, person_id bigint, payload_hash text, version int, state text,
        receipt json, speech json, task json, edit json, reopened json, dispatched bool, due_in float
    )
    JOIN attempts USING (id, lease_generation, proposal_id, person_id, payload_hash)
    WHERE attempts.lease_owner IS NOT NULL AND attempts.due_at > now()
    ORDER BY attempts.id
    FOR NO KEY UPDATE OF attempts
),
written AS (
    INSERT INTO tasks (
        id, attempt_id, proposal_id, proposal_version, payload_hash, assignee_id, created_by, description, date, timezone,
        time, repeat
    )
    SELECT id, id, proposal_id, version, payload_hash, person_id, person_id, new.*
    FROM held, json_to_record(held.task) AS new (description text, date date, timezone text, time time, repeat text)
    WHERE allowed AND held.task IS NOT NULL
    ORDER BY person_id  -- Numbering a task locks its person's counter.
    ON CONFLICT (id) DO NOTHING
    RETURNING id
),
judged AS (
    SELECT held.*, CASE
        WHEN allowed IS NOT TRUE THEN 'not_allowed'
        WHEN edit IS NOT NULL THEN edit_task(id, lease_generation, edit)
        WHEN task IS NULL OR id IN (SELECT id FROM written) THEN 'finished'
        WHEN task_matches(id, task ->> 'description', CAST(task ->> 'date' AS date), person_id, payload_hash) THEN 'finished'
        ELSE 'collision'
    END AS verdict
    FROM held
),
speaker AS (
    SELECT * FROM judged WHERE verdict = 'finished'
),
armed AS (
    INSERT INTO alarms (task_id, person_id, day)
    SELECT id, person_id, CAST(task ->> 'rings_on' AS date) FROM speaker WHERE task ->> 'time' IS NOT NULL
    ON CONFLICT DO NOTHING
),
finished AS (
    UPDATE attempts
    SET state = speaker.state, receipt = speaker.receipt, lease_owner = NULL,
        due_at = now() + make_interval(secs => speaker.due_in),
        dispatched_at = CASE WHEN speaker.dispatched THEN attempts.dispatched_at END,
        finished_at = CASE
            WHEN speaker.state = speaker.old_state THEN attempts.finished_at ELSE now()
        END
    FROM speaker
    WHERE attempts.id = speaker.id
),
-- Provably nothing changed, so the draft is the person's again.
reopened AS (
    UPDATE drafts SET state = 'ready', shown = draft.shown
    FROM speaker, json_to_record(speaker.reopened) AS draft (id uuid, shown json)
    WHERE speaker.reopened IS NOT NULL AND drafts.id = draft.id
),
audited AS (
    INSERT INTO audit (action, person_id, details)
    SELECT 'attempt.' || state, person_id,
        json_build_object('attempt_id', id, 'proposal_id', proposal_id, 'receipt', receipt)
    FROM speaker
    WHERE state <> old_state
),
{store_speech}
SELECT id, verdict FROM judged
