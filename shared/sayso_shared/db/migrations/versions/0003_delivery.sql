ALTER TABLE outbox
    ADD COLUMN task_ids UUID[],
    ADD COLUMN about UUID[],
    ADD COLUMN copy_id TEXT,
    ADD COLUMN sending BOOLEAN DEFAULT false NOT NULL,
    ADD COLUMN stalled BOOLEAN DEFAULT false NOT NULL;
CREATE INDEX outbox_stalled ON outbox (chat_id) WHERE stalled AND due_at IS NOT NULL;
CREATE INDEX outbox_unsure ON outbox (chat_id, message_id) WHERE unsure > 0 OR sending;

ALTER TABLE chats ADD COLUMN untold BOOLEAN DEFAULT false NOT NULL;

ALTER TABLE alarms ADD COLUMN missed BOOLEAN DEFAULT false NOT NULL;

-- Has the runtime look at a person's missed rings as soon as they may be within reach. It also looks by itself, so an
-- alarm that is locked can be skipped.
CREATE FUNCTION wake_missed_alarms() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    person bigint := to_json(NEW) ->> TG_ARGV[0];
BEGIN
    UPDATE alarms SET due_at = now()
    WHERE task_id = ANY (ARRAY(SELECT task_id FROM alarms WHERE person_id = person AND missed FOR UPDATE SKIP LOCKED));
    RETURN NULL;
END $$;

-- Somebody who comes back to Telegram, as everybody must for a new bot, may never have looked at the web chat. So the
-- rings that went there since their last message in Telegram count as missed.
CREATE FUNCTION miss_web_rings() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    UPDATE alarms SET missed = true, due_at = now()
    WHERE task_id = ANY (ARRAY(
        SELECT task_id FROM alarms
        WHERE task_id = ANY (ARRAY(
            SELECT unnest(task_ids) FROM outbox
            WHERE chat_id = (SELECT id FROM chats WHERE person_id = NEW.person_id AND channel = 'web' AND address IS NOT NULL)
                AND id > (SELECT coalesce(max(id), 0) FROM outbox WHERE chat_id = NEW.id AND state = 'sent')
        ))
        FOR UPDATE SKIP LOCKED
    ));
    RETURN NULL;
END $$;

CREATE TRIGGER miss_web_rings AFTER UPDATE OF blocked ON chats
FOR EACH ROW WHEN (OLD.blocked AND NOT NEW.blocked) EXECUTE FUNCTION miss_web_rings();
CREATE TRIGGER wake_missed_alarms_when_linked AFTER INSERT ON chats
FOR EACH ROW EXECUTE FUNCTION wake_missed_alarms('person_id');
CREATE TRIGGER wake_missed_alarms_when_unblocked AFTER UPDATE OF blocked ON chats
FOR EACH ROW WHEN (OLD.blocked AND NOT NEW.blocked) EXECUTE FUNCTION wake_missed_alarms('person_id');
CREATE TRIGGER wake_missed_alarms AFTER UPDATE OF active, role, signed_in_at ON people
FOR EACH ROW EXECUTE FUNCTION wake_missed_alarms('id');
