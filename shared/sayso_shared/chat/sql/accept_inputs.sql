-- accept_inputs: store each input once, for a linked and active person, and make their chat due.
-- Raising the revision is what makes a turn in flight stale, and what holds back approvals until it is answered.
WITH sender AS (
    SELECT input.*, chats.id AS chat_id, chats.person_id, chats.revision + 1 AS revision
    FROM json_to_recordset(:inputs)
        AS input (key text, channel text, address text, body json, needs_model bool, sent_at timestamptz, thread_id bigint)
    JOIN chats USING (channel, address)
    JOIN people ON people.id = chats.person_id AND people.active
    WHERE NOT EXISTS (SELECT FROM pauses WHERE name = 'intake')
    ORDER BY chats.id
    FOR NO KEY UPDATE OF chats
),
fresh AS (
    INSERT INTO seen (key) SELECT key FROM sender ON CONFLICT DO NOTHING RETURNING key
),
judged AS (
    SELECT sender.*, CASE
        WHEN key NOT IN (SELECT key FROM fresh) THEN 'repeated'
        -- Counted by when they were sent, so that a backlog after downtime is not taken for a flood.
        WHEN :per_minute > 0 AND :per_minute <= (
            SELECT count(*)
            FROM chats
            JOIN inputs ON inputs.chat_id = chats.id AND inputs.revision > chats.revision - :per_minute
            WHERE chats.person_id = sender.person_id AND chats.address IS NOT NULL
                AND inputs.sent_at > sender.sent_at - interval '1 minute'
                AND inputs.sent_at < sender.sent_at + interval '1 minute'
        ) THEN 'limited'
        ELSE 'accepted'
    END AS verdict
    FROM sender
),
stored AS (
    INSERT INTO inputs (chat_id, revision, kind, body, needs_model, sent_at)
    SELECT chat_id, revision, body ->> 'kind', body, needs_model, sent_at FROM judged WHERE verdict = 'accepted'
),
raised AS (
    UPDATE chats
    SET revision = judged.revision,
        needs_model = CASE WHEN chats.due_at IS NULL THEN judged.needs_model ELSE chats.needs_model END,
        due_at = coalesce(chats.due_at, now()),
        thread_id = judged.thread_id,
        blocked = false
    FROM judged
    WHERE chats.id = judged.chat_id AND verdict = 'accepted'
)
SELECT key, verdict, chat_id, revision FROM judged
UNION ALL SELECT NULL, 'paused', NULL, NULL FROM pauses WHERE name = 'intake'
