-- close_restored: whatever was open in the backup may have been finished since, so none of it may act.
UPDATE presentations SET state = 'revoked', waits_for = NULL WHERE state = 'active';
UPDATE presentations SET waits_for = NULL WHERE waits_for IS NOT NULL;
UPDATE proposals SET state = 'expired' WHERE state = 'presented';
UPDATE drafts SET state = 'abandoned' WHERE state IN ('collecting', 'ready');
UPDATE load_receipts SET status = 'invalidated' WHERE status = 'active';

-- Rings that were still queued come late. Of anything else that was, the person is told at the next contact.
UPDATE alarms SET missed = true, due_at = now()
WHERE task_id IN (SELECT unnest(task_ids) FROM outbox WHERE state = 'pending');
UPDATE chats SET untold = true
WHERE answered < revision
   OR id IN (SELECT chat_id FROM outbox WHERE state = 'pending' AND task_ids IS NULL AND verb <> 'clear' AND NOT is_alert);

UPDATE chats SET answered = revision, due_at = NULL, lease_owner = NULL, tries = 0, awaited_reason = NULL;
UPDATE outbox
SET state = 'dropped', body = NULL, due_at = NULL, lease_owner = NULL,
    lost_at = CASE WHEN task_ids IS NULL AND verb <> 'clear' AND NOT is_alert THEN now() END
WHERE state = 'pending';
DELETE FROM codes;
DELETE FROM browsers;

-- Admins may have heard long ago that these troubles cleared. Any that are still there are told afresh.
DELETE FROM alerts;

-- An effect in our own database commits with its attempt's finish, so it is provably not in the restored data.
-- An outside one may have happened after the backup was made.
WITH ended AS (
    UPDATE attempts
    SET state = CASE WHEN is_outside OR dispatched_at IS NOT NULL THEN 'outcome_unknown' ELSE 'failed_safe' END,
        receipt = json_build_object('code', 'restored'), finished_at = now()
    WHERE finished_at IS NULL
    RETURNING *
)
INSERT INTO audit (action, person_id, details)
SELECT 'attempt.' || state, person_id, json_build_object('attempt_id', id, 'proposal_id', proposal_id, 'receipt', receipt)
FROM ended;

-- Nobody is told of a request's end. They may have heard it already, and what it asked may have been carried out.
UPDATE requests SET due_at = NULL WHERE due_at IS NOT NULL;
UPDATE hand_overs SET told = state WHERE told <> state;

-- A write that counts as opened and has no request is of unknown outcome to its agent.
UPDATE submissions SET state = CASE WHEN is_read THEN 'withdrawn' ELSE 'opened' END WHERE state = 'submitted';

-- No further lookups.
UPDATE attempts SET due_at = NULL, lease_owner = NULL WHERE due_at IS NOT NULL OR lease_owner IS NOT NULL;

-- As after a crash, only an admin runs such a hook again.
UPDATE installed_plugins
SET hook_state = 'failed', hook_owner = NULL,
    hook_build = CASE WHEN hook_state = 'pending' THEN build_digest ELSE hook_build END
WHERE hook_state IN ('pending', 'running');

-- With no day, the runtime works out the next digest that is still ahead.
UPDATE digests SET day = NULL WHERE due_at <= clock_timestamp()
