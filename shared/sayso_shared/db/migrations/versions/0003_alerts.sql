ALTER TABLE outbox ADD COLUMN is_alert BOOLEAN DEFAULT false NOT NULL;

CREATE TABLE alerts (
    chat_id BIGINT NOT NULL,
    trouble TEXT NOT NULL,
    is_cleared BOOLEAN NOT NULL,
    latest_at TIMESTAMPTZ,
    streak INTEGER NOT NULL,
    told_at TIMESTAMPTZ NOT NULL,
    CONSTRAINT alerts_pkey PRIMARY KEY (chat_id, trouble),
    CONSTRAINT alerts_chat_id_fkey FOREIGN KEY (chat_id) REFERENCES chats (id) ON DELETE CASCADE
);
