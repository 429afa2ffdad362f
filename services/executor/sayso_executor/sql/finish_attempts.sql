-- finish_attempts: an attempt's writes, final state, receipt, audit record and message, together or not at all.
-- Only the unexpired lease of this generation, for this proposal, person and payload, may finish it. `write_tasks`
-- judges its writes. An attempt that is refused stays leased, for its worker to fail safely.
-- An ending that keeps the state only releases the attempt, for another try or another lookup.
WITH held AS (
    SELECT ending.*, attempts.chat_id, attempts.revision, attempts.state AS old_state
    FROM json_to_recordset(:endings) AS ending (
        id uuid, lease_generation bigint, proposal_id uuid, person_id bigint, payload_hash text, state text,
        receipt json, replies json, writes jsonb, reopened json, dispatched bool, due_in float, instead json, is_reported bool
    )
    JOIN attempts USING (id, lease_generation, proposal_id, person_id, payload_hash)
    WHERE attempts.lease_owner IS NOT NULL AND attempts.due_at > now()
    ORDER BY attempts.id
    FOR NO KEY UPDATE OF attempts
),
-- Writing takes a lock on the person's todos, in the order of people's ids. Anything but one new task on no list may
-- concern other people too, and then all the locks are taken before the first write, to keep that order.
locked AS MATERIALIZED (
    SELECT lock_writers(array_agg(person_id), jsonb_path_query_array(jsonb_agg(writes), '$[*][*]'))
    FROM held
    WHERE writes IS NOT NULL AND (SELECT count(*) > 1 AND bool_or(
        jsonb_array_length(writes) > 1 OR NOT writes @> '[{{"verb": "add", "task": {{"list": null}}}}]'
    ) FROM held)
    HAVING count(*) > 0
),
judged AS MATERIALIZED (
    SELECT held.*, write_tasks(id, lease_generation, writes, replies) AS written
    FROM (SELECT * FROM held ORDER BY person_id) AS held
    WHERE (SELECT count(*) FROM locked) >= 0  -- Always true. It makes Postgres take the locks first.
),
ended AS (
    SELECT id, proposal_id, person_id, chat_id, revision, state, old_state, receipt, reopened, dispatched, due_in,
        instead, (written).replies
    FROM judged
    WHERE (written).verdict = 'finished'
),
finished AS (
    UPDATE attempts
    SET state = ended.state, lease_owner = NULL,
        receipt = CASE WHEN ended.state = ended.old_state THEN attempts.receipt ELSE ended.receipt END,
        due_at = now() + make_interval(secs => ended.due_in),
        dispatched_at = CASE WHEN ended.dispatched THEN attempts.dispatched_at END,
        finished_at = CASE
            WHEN ended.state = ended.old_state THEN attempts.finished_at ELSE now()
        END
    FROM ended
    WHERE attempts.id = ended.id
),
-- Provably nothing changed, so the draft is the person's again.
reopened AS (
    UPDATE drafts SET state = 'ready', shown = draft.shown
    FROM ended, json_to_record(ended.reopened) AS draft (id uuid, shown json)
    WHERE ended.reopened IS NOT NULL AND drafts.id = draft.id
),
audited AS (
    INSERT INTO audit (action, person_id, details)
    SELECT 'attempt.' || state, person_id,
        json_build_object('attempt_id', id, 'proposal_id', proposal_id, 'receipt', receipt)
    FROM ended
    WHERE state <> old_state
),
-- An errand with more to do goes on, unless newer input has come. The chats are locked in order, as everywhere.
going_on AS MATERIALIZED (
    SELECT chat_id, revision, instead, queue_onward(id) AS is_queued
    FROM (SELECT * FROM ended WHERE instead IS NOT NULL ORDER BY chat_id) AS ended
),
recipient AS (
    SELECT chat_id, revision, replies FROM ended
    UNION ALL SELECT chat_id, revision, instead FROM going_on WHERE NOT is_queued
),
{store_replies}
SELECT id, (written).verdict,
    CASE
        WHEN is_reported AND (written).verdict = 'finished' THEN report_attempt(proposal_id, (written).replies -> 'result')
    END AS reported
FROM judged
