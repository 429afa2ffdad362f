ALTER TABLE installation ADD COLUMN has_bot BOOLEAN DEFAULT false NOT NULL;

ALTER TABLE outbox ADD COLUMN lost_at TIMESTAMP WITH TIME ZONE;
UPDATE outbox SET lost_at = created_at WHERE state = 'dropped' AND verb <> 'clear';
DROP INDEX outbox_dropped;
CREATE INDEX outbox_lost ON outbox (lost_at) WHERE lost_at IS NOT NULL;

CREATE INDEX chats_blocked ON chats (person_id) WHERE blocked;

-- How each turn that called the model ended. Every service may read it, so it leaves out the hashes of what was said.
CREATE VIEW model_turns AS
SELECT created_at, calls -> -1 ->> 'failure' AS failure FROM context_receipts WHERE calls -> -1 IS NOT NULL;
