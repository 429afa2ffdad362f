-- claim_deliveries: lease the next waiting row of each chat that has nothing in flight.
-- Chats where somebody waits for a reply come first. Those with only unasked messages get the room that is left.
-- Within a chat, too, replies go before unasked messages. Each of the two kinds keeps its order.
-- A first send that has nothing to wait for is recorded as begun here, so that it needs no statement of its own.
-- One that began and was never settled may have been shown, so it now counts as unsure.
WITH awaited AS (
    SELECT chat_id FROM outbox AS next
    WHERE due_at <= now() AND NOT unasked
        AND id = (
            SELECT id FROM outbox WHERE chat_id = next.chat_id AND due_at IS NOT NULL AND NOT unasked ORDER BY id LIMIT 1
        )
        AND (SELECT bool_and(due_at <= now()) FROM outbox WHERE chat_id = next.chat_id AND due_at IS NOT NULL)
        AND NOT EXISTS (SELECT FROM pauses WHERE name = 'delivery')
    ORDER BY due_at LIMIT :room FOR NO KEY UPDATE SKIP LOCKED
),
unawaited AS (
    SELECT chat_id FROM outbox AS next
    WHERE due_at <= now() AND unasked
        AND id = (SELECT id FROM outbox WHERE chat_id = next.chat_id AND due_at IS NOT NULL ORDER BY id LIMIT 1)
        AND (SELECT bool_and(due_at <= now()) FROM outbox WHERE chat_id = next.chat_id AND due_at IS NOT NULL)
        AND NOT EXISTS (SELECT FROM pauses WHERE name = 'delivery')
    ORDER BY due_at LIMIT least(:unasked_room, :room - (SELECT count(*) FROM awaited)) FOR NO KEY UPDATE SKIP LOCKED
),
chosen AS (
    SELECT * FROM awaited UNION ALL SELECT * FROM unawaited
),
outage AS (
    SELECT EXISTS (SELECT FROM outbox WHERE stalled AND due_at IS NOT NULL) AS in_outage
),
leased AS (
    UPDATE outbox
    SET lease_owner = :worker, lease_generation = lease_generation + 1, tries = tries + 1,
        due_at = now() + make_interval(secs => :lease_seconds),
        unsure = unsure + CAST(sending AS int),
        sending = verb = 'send' AND unsure = 0 AND NOT sending AND NOT (SELECT in_outage FROM outage)
            AND (SELECT count(*) FROM chosen) <= :free_slots
    WHERE due_at <= now() AND ctid = ANY (ARRAY(
        -- Ids can commit out of order, so a row whose lease has lapsed goes before any other.
        -- A reply that changes an unasked message needs that message to have been sent.
        SELECT (
            SELECT ctid FROM outbox WHERE chat_id = chosen.chat_id AND due_at IS NOT NULL
            ORDER BY lease_owner IS NULL, unasked AND message_id NOT IN (
                SELECT message_id FROM outbox WHERE chat_id = chosen.chat_id AND due_at IS NOT NULL AND NOT unasked
            ), id
            LIMIT 1
        )
        FROM chosen
    ))
    RETURNING *
)
SELECT
    leased.chat_id, leased.id, leased.lease_generation, leased.tries, unsure, sending, (SELECT in_outage FROM outage),
    message_id, verb, body, task_ids, copy_id, unasked, is_alert,
    leased.chat_id IN (SELECT chat_id FROM awaited) AS is_awaited,
    coalesce(late_at < now(), false) AS is_late, now() - leased.created_at AS age,
    leased.revision AS input_revision,
    chat.channel, chat.address, chat.thread_id, chat.blocked, chat.untold, chat.revision,
    CASE WHEN verb <> 'send' THEN (
        SELECT external_id FROM outbox
        WHERE chat_id = leased.chat_id AND id < leased.id AND message_id = leased.message_id AND external_id IS NOT NULL
        ORDER BY id DESC LIMIT 1
    ) END AS target,
    (
        -- The chat's latest sends are those just before this row, and the replies that have overtaken it.
        SELECT extract(epoch FROM now() - sent_at)::float
        FROM (
            (
                SELECT sent_at FROM outbox WHERE chat_id = leased.chat_id AND id < leased.id AND sent_at IS NOT NULL
                ORDER BY id DESC LIMIT :burst
            )
            UNION ALL
            SELECT sent_at FROM outbox WHERE chat_id = leased.chat_id AND id > leased.id AND sent_at IS NOT NULL
        ) AS latest
        ORDER BY sent_at DESC OFFSET :burst - 1 LIMIT 1
    ) AS burst_began_seconds_ago
FROM leased
CROSS JOIN LATERAL (SELECT * FROM chats WHERE id = leased.chat_id LIMIT 1) AS chat
