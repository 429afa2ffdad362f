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
