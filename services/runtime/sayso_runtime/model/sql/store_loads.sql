-- store_loads: issue a load receipt, if the turn still holds its lease and no new input has come.
INSERT INTO load_receipts (
    chat_id, lease_generation, conversation_id, revision, plugin, build_digest, schema_digest, nonce_hash, expires_at
)
SELECT load.*, now() + interval '5 minutes'
FROM json_to_recordset(:loads) AS load (
    chat_id bigint, lease_generation bigint, conversation_id uuid, revision bigint, plugin text, build_digest text,
    schema_digest text, nonce_hash text
)
WHERE load.revision = (
    SELECT revision FROM chats
    WHERE id = load.chat_id AND lease_generation = load.lease_generation AND lease_owner IS NOT NULL AND due_at > now()
)
ON CONFLICT DO NOTHING
RETURNING chat_id
