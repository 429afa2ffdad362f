SET session_replication_role = replica;  -- No trigger has anything to do for these rows.

-- A quarter of the todos have a note, and one in six is finished.
UPDATE tasks SET
    note = CASE WHEN mod(number, 4) = 0 THEN 'Ask at the desk for the parcel, and bring the slip.' END,
    status = CASE WHEN mod(number, 6) = 0 THEN 'done' ELSE 'todo' END,
    finished_at = CASE WHEN mod(number, 6) = 0 THEN now() - number * interval '1 hour' END
WHERE mod(number, 4) = 0 OR mod(number, 6) = 0;

-- The records that each task would have left: an attempt, two audit rows and two events, spread over four weeks.
INSERT INTO attempts (id, proposal_id, payload_hash, person_id, chat_id, state, created_at, finished_at)
SELECT id, id, '', assignee_id, 1, 'succeeded', now() - number * interval '3 hours', now() FROM tasks;

INSERT INTO audit (action, person_id)
SELECT action, assignee_id FROM tasks, unnest(ARRAY['proposal.approved', 'attempt.succeeded']) AS action;

INSERT INTO events (chat_id, conversation_id, body)
SELECT chats.id, md5(chats.id::text)::uuid, json_build_object('kind', kind, 'text', description)
FROM tasks
JOIN chats ON person_id = assignee_id AND channel = 'telegram_private'
CROSS JOIN unnest(ARRAY['person_said', 'sayso_said']) AS kind;

ANALYZE;
