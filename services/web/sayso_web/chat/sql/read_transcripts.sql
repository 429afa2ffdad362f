-- read_transcripts: for each window, a chat's inputs and its sent messages in it, newest first, from one snapshot.
-- Both are read backwards along a primary key, so the cost is the same for a chat of any length.
-- News is told by `sent_at`, not by id: ids are drawn before their commit, so a lower one can be sent later.
SELECT asked.chat_id, found.*
FROM json_to_recordset(:windows) AS asked (
    chat_id bigint, before_revision bigint, before_id bigint, after_revision bigint, after_time timestamptz
)
CROSS JOIN LATERAL (
    (
        SELECT revision AS number, kind, NULL::uuid AS message_id, body, created_at AS at, false AS unasked,
            false AS approved
        FROM inputs
        WHERE chat_id = asked.chat_id AND revision < before_revision AND revision > after_revision
        ORDER BY revision DESC
        LIMIT :size
    )
    UNION ALL
    SELECT id, verb, message_id, body, sent_at, unasked, coalesce((
        -- A button's data begins with the id of its presentation. The body is searched as text, since `->` fails on some
        -- JSON that Postgres stores. A quotation mark in anybody's words is escaped there, and so cannot match.
        SELECT choices -> pressed ->> 'action' = 'approve' FROM presentations
        WHERE id = CAST(substring(body::text FROM '"data": ?"([0-9a-f]{32})') AS uuid)
            AND message_id = said.message_id
    ), false)
    FROM (
        SELECT id, verb, message_id, body, sent_at, unasked
        FROM outbox
        WHERE chat_id = asked.chat_id AND id < before_id AND state = 'sent'
        ORDER BY id DESC
        LIMIT :size
    ) AS said
    WHERE sent_at > after_time
) AS found
ORDER BY number DESC
