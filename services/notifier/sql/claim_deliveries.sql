-- claim_deliveries: lease the first waiting row of each chat that has nothing in flight.
-- A send counts as unsure from this moment, so that a crash is remembered too.
WITH leased AS (
    UPDATE outbox
    SET lease_owner = :worker, lease_generation = lease_generation + 1, tries = tries + 1, unsure = unsure + 1,
        due_at = now() + make_interval(secs => :lease_seconds)
    WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM outbox AS next
        WHERE due_at <= now() AND id = (
            SELECT id FROM outbox WHERE chat_id = next.chat_id AND due_at IS NOT NULL ORDER BY id LIMIT 1
        ) AND id = coalesce((SELECT id FROM outbox WHERE chat_id = next.chat_id AND lease_owner IS NOT NULL), id)
        ORDER BY due_at LIMIT :room FOR NO KEY UPDATE SKIP LOCKED
    ))
    RETURNING chat_id, id, lease_generation, tries, unsure, message_id, verb, body, created_at
)
SELECT
    leased.chat_id, leased.id, leased.lease_generation, leased.tries, leased.unsure - 1 AS unsure, message_id, verb, body,
    leased.created_at < now() - interval '1 day' AS is_old,
    chat.channel, chat.address, chat.thread_id, chat.blocked,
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
