-- For each of 10,000 people: 100 tasks, and 1,000 events of an earlier conversation that retention does not yet take.
SET session_replication_role = replica;

INSERT INTO tasks (
    number, id, attempt_id, proposal_id, proposal_version, payload_hash, description, date, assignee_id, created_by, timezone
)
SELECT 100000 + n, id, id, id, 1, 'sha256:' || repeat('0', 64), 'old errand ' || n, current_date + n, person, person, 'UTC'
FROM (SELECT gen_random_uuid() AS id, people.id AS person, n FROM people, generate_series(1, 100) AS n) AS old;

INSERT INTO events (chat_id, conversation_id, body, created_at)
SELECT chats.id, md5(chats.id::text)::uuid,
    json_build_object('kind', (ARRAY['sayso_said', 'person_said'])[1 + n % 2], 'text', 'something said long ago'),
    now() - interval '20 days'
FROM (SELECT id FROM chats WHERE channel = 'telegram_private' ORDER BY id) AS chats,
    LATERAL generate_series(1, 1000 + 0 * chats.id) AS n;
