-- store_replies: the part of a statement that stores what Sayso says. The statement provides
-- `recipient (chat_id, revision, replies)`, where `replies` is a sayso_shared.chat.replies.Replies.
proposed AS (
    INSERT INTO proposals (
        chat_id, id, draft_id, version, payload, payload_hash, preview_hash, contract_digest, permissions, roles,
        is_outside, expires_at, plugin, action, preview, single_contracts, lapses_at, onward, baseline, request_id,
        created_at
    )
    SELECT chat_id, id, draft_id, version, payload, payload_hash, preview_hash, contract_digest, permissions, roles,
        is_outside, expires_at, plugin, action, preview, single_contracts, lapses_at, onward, baseline, request_id,
        coalesce(created_at, now())
    FROM recipient, json_to_recordset(replies -> 'proposals') AS new (
        id uuid, draft_id uuid, version int, payload text, payload_hash text, preview_hash text, contract_digest text,
        permissions text[], roles text[], is_outside bool, expires_at timestamptz, plugin text, action text,
        preview json, single_contracts json, lapses_at timestamptz, onward json, baseline jsonb, request_id uuid,
        created_at timestamptz
    )
),
presented AS (
    INSERT INTO presentations (chat_id, revision, id, message_id, draft_id, choices, waits_for)
    SELECT chat_id, revision, new.*
    FROM recipient, json_to_recordset(replies -> 'presentations')
        AS new (id uuid, message_id uuid, draft_id uuid, choices json, waits_for text)
),
sent AS (
    INSERT INTO outbox (
        chat_id, revision, due_at, conversation_id, message_id, verb, body, draft_id, unasked, late_at, about, task_ids,
        sight
    )
    SELECT chat_id, revision, now(), (SELECT chats.conversation_id FROM chats WHERE chats.id = recipient.chat_id), new.*
    FROM recipient, json_to_recordset(replies -> 'messages') AS new (
        message_id uuid, verb text, body json, draft_id uuid, unasked bool, late_at timestamptz, about uuid[],
        task_ids uuid[], sight json
    )
)
