-- check_loads: just before plugin code runs, compare what a call claims with its load receipt, and read authority anew.
SELECT
    load.chat_id,
    chat.revision = load.revision AND chat.lease_generation = load.lease_generation AS is_current,
    (
        SELECT (conversation_id, revision, plugin, build_digest, schema_digest, nonce_hash, status)
            = (load.conversation_id, load.revision, load.plugin, load.build_digest, load.schema_digest, load.nonce_hash,
                'active') AND expires_at > now()
        FROM load_receipts WHERE chat_id = load.chat_id AND lease_generation = load.lease_generation
    ) AS matches,
    person.active AND chat.address IS NOT NULL AS admitted, person.role, chat.channel, person.revoked,
    chat.person_id
FROM json_to_recordset(:loads) AS load (
    chat_id bigint, lease_generation bigint, conversation_id uuid, revision bigint, plugin text, build_digest text,
    schema_digest text, nonce_hash text
)
CROSS JOIN LATERAL (SELECT * FROM chats WHERE id = load.chat_id LIMIT 1) AS chat
CROSS JOIN LATERAL (SELECT * FROM people WHERE id = chat.person_id LIMIT 1) AS person
