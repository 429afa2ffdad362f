-- read_waiting: how much is unfinished at each step, how much of it is leased, and how old the oldest is.
-- Each step counts its first :most rows. Flower runs this too, and its role may read no other column.
-- A lease or a retry moves `due_at` on, so only a timer's age is told by it.
WITH waiting (step, lease_owner, since) AS (
    SELECT 'chats', lease_owner, (SELECT created_at FROM inputs WHERE chat_id = chat.id AND revision = chat.answered + 1)
    FROM (SELECT id, answered, lease_owner FROM chats WHERE due_at IS NOT NULL ORDER BY due_at LIMIT :most) AS chat
    UNION ALL
    (SELECT 'attempts', lease_owner, created_at FROM attempts WHERE due_at IS NOT NULL AND state IN ('queued', 'executing')
        ORDER BY due_at LIMIT :most)
    UNION ALL
    (SELECT 'outbox', lease_owner, created_at FROM outbox WHERE due_at IS NOT NULL ORDER BY due_at LIMIT :most)
    UNION ALL
    (SELECT 'timers', NULL, due_at FROM (SELECT due_at FROM alarms UNION ALL SELECT due_at FROM digests) AS timer
        WHERE due_at <= now() ORDER BY due_at LIMIT :most)
)
SELECT step, count(*) AS waiting,
    count(*) FILTER (WHERE lease_owner IN (SELECT id FROM live_workers)) AS leased,
    greatest(extract(epoch FROM now() - min(since)), 0)::float AS oldest_seconds
FROM waiting
GROUP BY step
