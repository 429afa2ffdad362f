ALTER TABLE alarms
    ADD COLUMN again_at timestamptz,
    ADD COLUMN agains_left integer DEFAULT 0 NOT NULL,
    ADD COLUMN rang_revision integer;

ALTER TABLE proposals ADD COLUMN lapses_at timestamptz;
CREATE INDEX proposals_lapsing ON proposals (lapses_at) WHERE lapses_at IS NOT NULL;

CREATE TABLE open_rings (
    task_id uuid NOT NULL,
    message_id uuid NOT NULL,
    chat_id bigint NOT NULL,
    presentation_id uuid,
    created_at timestamptz DEFAULT now() NOT NULL,
    CONSTRAINT open_rings_pkey PRIMARY KEY (task_id, message_id)
);
CREATE INDEX open_rings_by_message_id ON open_rings (message_id);
CREATE INDEX open_rings_by_created_at ON open_rings (created_at);

-- Takes the buttons off a reminder's rings once it is done, changed or deleted, wherever that was asked for.
-- A message keeps them while it has another open ring, and one that was tapped has become a result instead.
-- Only the latest few are changed, since a month of ignored rings would use up the chat's pace.
CREATE FUNCTION close_rings() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    task uuid := to_json(OLD) ->> TG_ARGV[0];
BEGIN
    WITH closed AS (DELETE FROM open_rings WHERE task_id = task RETURNING *)
    INSERT INTO outbox (chat_id, message_id, verb, unasked, due_at)
    SELECT chat_id, message_id, 'clear', true, now() FROM closed
    WHERE (SELECT true FROM open_rings WHERE message_id = closed.message_id AND task_id <> task LIMIT 1) IS NULL
        AND coalesce((SELECT state FROM presentations WHERE id = closed.presentation_id), 'active') = 'active'
    ORDER BY created_at DESC LIMIT 4;
    RETURN NULL;
END $$;

CREATE TRIGGER close_rings_when_changed AFTER UPDATE OF revision ON tasks
FOR EACH ROW WHEN (OLD.time IS NOT NULL AND OLD.revision <> NEW.revision) EXECUTE FUNCTION close_rings('id');
CREATE TRIGGER close_rings_when_deleted AFTER DELETE ON tasks
FOR EACH ROW WHEN (OLD.time IS NOT NULL) EXECUTE FUNCTION close_rings('id');
-- Finishing one ring of a repeat leaves the task's revision as it is.
CREATE TRIGGER close_rings AFTER UPDATE OF rang_on ON alarms
FOR EACH ROW WHEN (OLD.rang_on IS NOT NULL AND NEW.rang_on IS NULL) EXECUTE FUNCTION close_rings('task_id');
