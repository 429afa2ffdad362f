ALTER TABLE outbox ADD COLUMN sight JSON, ADD COLUMN conversation_id UUID;

ALTER TABLE summaries ADD COLUMN talk JSON DEFAULT '[]'::json NOT NULL;
