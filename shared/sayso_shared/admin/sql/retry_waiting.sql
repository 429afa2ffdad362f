-- retry_waiting: press, for their people and in order, the Try again buttons that wait for this switch.
WITH locked AS (
    SELECT id, revision FROM chats
    WHERE id IN (SELECT chat_id FROM presentations WHERE waits_for = :switch AND state = 'active')
    ORDER BY id
    FOR NO KEY UPDATE
),
pressed AS (
    UPDATE presentations SET state = 'consumed', pressed = 0
    FROM locked
    WHERE chat_id = locked.id AND waits_for = :switch AND state = 'active'
    RETURNING chat_id, locked.revision AS latest, presentations.revision, message_id, choices
),
passed AS (
    INSERT INTO inputs (chat_id, revision, kind, body, needs_model, sent_at)
    SELECT chat_id, latest + row_number() OVER (PARTITION BY chat_id ORDER BY revision), 'tap', json_build_object(
        'kind', 'tap', 'action', choices -> 0 -> 'action', 'value', choices -> 0 -> 'value', 'message_id', message_id,
        'draft_id', NULL, 'obstacle', NULL
    ), true, now()
    FROM pressed
)
UPDATE chats
SET revision = raised.revision, due_at = coalesce(due_at, now()), needs_model = needs_model OR due_at IS NULL
FROM (SELECT chat_id, max(latest) + count(*) AS revision FROM pressed GROUP BY chat_id) AS raised
WHERE chats.id = raised.chat_id
