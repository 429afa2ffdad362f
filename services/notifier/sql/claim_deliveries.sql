-- claim_deliveries: lease the head row of each chat that has nothing in flight.
-- Chats where somebody waits for an answer come first. Those with only unasked messages get the room that is left.
-- A send counts as unsure from this moment, so that a crash is remembered too.
WITH answered AS (
    SELECT chat_id FROM outbox AS next
    WHERE due_at <= now() AND NOT unasked
        AND id = (
            SELECT id FROM outbox WHERE chat_id = next.chat_id AND due_at IS NOT NULL AND NOT unasked ORDER BY id LIMIT 1
        )
        AND (SELECT bool_and(due_at <= now()) FROM outbox WHERE chat_id = next.chat_id AND due_at IS NOT NULL)
        AND NOT EXISTS (SELECT FROM pauses WHERE name = 'delivery')
    ORDER BY due_at LIMIT :room FOR NO KEY UPDATE SKIP LOCKED
),
told AS (
    SELECT chat_id FROM outbox AS next
    WHERE due_at <= now() AND unasked
        AND id = (SELECT id FROM outbox WHERE chat_id = next.chat_id AND due_at IS NOT NULL ORDER BY id LIMIT 1)
        AND (SELECT bool_and(due_at <= now()) FROM outbox WHERE chat_id = next.chat_id AND due_at IS NOT NULL)
        AND NOT EXISTS (SELECT FROM pauses WHERE name = 'delivery')
    ORDER BY due_at LIMIT least(:unasked_room, :room - (SELECT count(*) FROM answered)) FOR NO KEY UPDATE SKIP LOCKED
),
leased AS (
    UPDATE outbox
    SET lease_owner = :worker, lease_generation = lease_generation + 1, tries = tries + 1, unsure = unsure + 1,
        due_at = now() + make_interval(secs => :lease_seconds)
    WHERE due_at <= now() AND ctid = ANY (ARRAY(
        -- Ids can commit out of order, so a row whose lease has lapsed goes before any other.
        SELECT (
            SELECT ctid FROM outbox WHERE chat_id = chosen.chat_id AND due_at IS NOT NULL
            ORDER BY lease_owner IS NULL, id LIMIT 1
        )
        FROM (SELECT * FROM answered UNION ALL SELECT * FROM told) AS chosen
    ))
    RETURNING chat_id, id, lease_generation, tries, unsure, message_id, verb, body, late_at, created_at
)
SELECT
    leased.chat_id, leased.id, leased.lease_generation, leased.tries, leased.unsure - 1 AS unsure, message_id, verb, body,
    leased.chat_id NOT IN (SELECT chat_id FROM answered) AS unasked,
    coalesce(late_at < now(), false) AS is_late, leased.created_at < now() - interval '1 day' AS is_old,
    chat.channel, chat.address, chat.thread_id, chat.blocked, chat.revision,
    CASE WHEN verb <> 'send' THEN (
        SELECT external_id FROM outbox
        WHERE chat_id = leased.chat_id AND id < leased.id AND message_id = leased.message_id AND external_id IS NOT NULL
        ORDER BY id DESC LIMIT 1
    ) END AS target,
    (
        SELECT extract(epoch FROM now() - sent_at)::float FROM outbox
        WHERE chat_id = leased.chat_id AND id < leased.id ORDER BY id DESC OFFSET :burst - 1 LIMIT 1
    ) AS burst_began_seconds_ago
FROM leased
CROSS JOIN LATERAL (SELECT * FROM chats WHERE id = leased.chat_id LIMIT 1) AS chat
