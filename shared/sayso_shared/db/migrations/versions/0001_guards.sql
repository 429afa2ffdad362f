-- Each worker holds an advisory lock on its kind and id for as long as its session lives.
-- A runtime worker with no model also holds one as an interpreter.
CREATE VIEW live_workers AS
SELECT kind, objid::int AS id
FROM pg_locks
JOIN unnest(ARRAY['runtime', 'executor', 'notifier', 'interpreter']) AS kind
    ON classid = abs(hashtext('sayso ' || kind))::oid
WHERE locktype = 'advisory' AND objsubid = 2 AND granted
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database());

-- Whether a proposal's person may have it carried out right now.
CREATE VIEW proposal_authority AS
SELECT
    proposals.id AS proposal_id,
    people.active AND chats.address IS NOT NULL
        AND people.role = ANY (proposals.roles) AND NOT proposals.permissions && people.revoked AS allowed
FROM proposals
JOIN chats ON chats.id = proposals.chat_id
JOIN people ON people.id = chats.person_id;

-- All that the executor may read of what people wrote.
CREATE VIEW approved_proposals AS
SELECT id, draft_id, version, payload, contract_digest FROM proposals WHERE state = 'claimed';

-- Lets the executor recognise its own earlier write without being able to read tasks.
CREATE FUNCTION task_matches(id uuid, description text, date date, person_id bigint, payload_hash text)
RETURNS boolean LANGUAGE sql SECURITY DEFINER
RETURN EXISTS (
    SELECT FROM tasks
    WHERE (tasks.id, tasks.attempt_id, tasks.description, tasks.date, tasks.assignee_id, tasks.payload_hash)
        = ($1, $1, $2, $3, $4, $5)
);
REVOKE ALL ON FUNCTION task_matches FROM PUBLIC;

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE integrity_constraint_violation USING MESSAGE = TG_NAME;
END $$;

CREATE TRIGGER proposal_is_immutable
BEFORE UPDATE OF id, chat_id, draft_id, version, payload, payload_hash, preview_hash, plugin, contract_digest,
    permissions, roles, is_outside, expires_at
ON proposals FOR EACH ROW EXECUTE FUNCTION refuse_change();

CREATE TRIGGER proposal_closes_once AFTER UPDATE OF state ON proposals
FOR EACH ROW WHEN (OLD.state <> 'presented') EXECUTE FUNCTION refuse_change();

CREATE TRIGGER presentation_closes_once AFTER UPDATE OF state ON presentations
FOR EACH ROW WHEN (OLD.state <> 'active') EXECUTE FUNCTION refuse_change();

CREATE TRIGGER attempt_finishes_once AFTER UPDATE OF state ON attempts
FOR EACH ROW WHEN (OLD.state IN ('succeeded', 'failed_safe', 'manually_resolved')) EXECUTE FUNCTION refuse_change();

-- Tells open web pages that their person's todos or standing have changed, whichever channel or command did it.
CREATE FUNCTION wake_browsers() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    person bigint := to_json(coalesce(NEW, OLD)) ->> TG_ARGV[0];
BEGIN
    PERFORM pg_notify('sayso_web', id::text) FROM chats
    WHERE (SELECT signed_in_at FROM people WHERE id = person) IS NOT NULL AND channel = 'web' AND address = person::text;
    RETURN NULL;
END $$;

CREATE TRIGGER wake_browsers AFTER INSERT OR UPDATE OR DELETE ON tasks
FOR EACH ROW EXECUTE FUNCTION wake_browsers('assignee_id');
CREATE TRIGGER wake_browsers AFTER UPDATE OF active, role, revoked, timezone ON people
FOR EACH ROW EXECUTE FUNCTION wake_browsers('id');
CREATE TRIGGER wake_browsers AFTER UPDATE OF rang_on ON alarms
FOR EACH ROW WHEN (OLD.rang_on IS DISTINCT FROM NEW.rang_on) EXECUTE FUNCTION wake_browsers('person_id');

CREATE FUNCTION number_task() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    INSERT INTO task_numbers (person_id, last) VALUES (NEW.assignee_id, coalesce(NEW.number, 1))
    ON CONFLICT (person_id) DO UPDATE
    SET last = CASE WHEN NEW.number IS NULL THEN task_numbers.last + 1 ELSE greatest(task_numbers.last, NEW.number) END
    RETURNING coalesce(NEW.number, last) INTO NEW.number;
    RETURN NEW;
END $$;

CREATE TRIGGER number_task BEFORE INSERT ON tasks FOR EACH ROW EXECUTE FUNCTION number_task();

-- The only way to change a task: its owner's, and only at the revision that they saw. False means a conflict.
CREATE FUNCTION edit_task(person bigint, edit json) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    task uuid;
    after tasks := json_populate_record(NULL::tasks, coalesce(nullif((edit -> 'task')::text, 'null'), '{}')::json);
BEGIN
    SELECT id INTO task FROM tasks
    WHERE id = (edit ->> 'id')::uuid AND assignee_id = person AND revision = (edit ->> 'revision')::int
    FOR UPDATE;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    IF edit ->> 'verb' = 'delete' THEN
        DELETE FROM tasks WHERE id = task;
    ELSIF edit ->> 'verb' = 'snooze' THEN
        UPDATE alarms SET snoozed_until = (edit ->> 'until')::timestamptz, due_at = now() WHERE task_id = task;
    ELSE
        UPDATE tasks
        SET (description, date, time, timezone, status, revision, updated_at)
            = (after.description, after.date, after.time, after.timezone, after.status, after.revision, now())
        WHERE id = task;
    END IF;
    -- An old button must neither wind a repeat back, nor settle a later ring than its own.
    IF edit ->> 'verb' = 'advance' THEN
        UPDATE alarms
        SET day = CASE WHEN day IS NOT NULL THEN greatest(day, (edit ->> 'rings_on')::date) END, due_at = now(),
            snoozed_until = CASE WHEN rang_on > (edit ->> 'rang_on')::date THEN snoozed_until END,
            rang_on = CASE WHEN rang_on > (edit ->> 'rang_on')::date THEN rang_on END
        WHERE task_id = task;
    ELSIF edit ->> 'verb' = 'reschedule' AND after.time IS NOT NULL THEN
        INSERT INTO alarms (task_id, person_id, day, rang_on)
        VALUES (task, person, (edit ->> 'rings_on')::date, (edit ->> 'rang_on')::date)
        ON CONFLICT (task_id) DO UPDATE SET day = excluded.day, rang_on = excluded.rang_on, snoozed_until = NULL, due_at = now();
    END IF;
    RETURN true;
END $$;
REVOKE ALL ON FUNCTION edit_task FROM PUBLIC;

-- Local times are worked out by the runtime alone. This only has it look again.
CREATE FUNCTION reschedule_person() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    INSERT INTO digests (person_id) VALUES (NEW.id) ON CONFLICT (person_id) DO UPDATE SET day = NULL, due_at = now();
    UPDATE alarms SET due_at = now() WHERE person_id = NEW.id AND day IS NOT NULL;
    RETURN NULL;
END $$;

CREATE TRIGGER reschedule_person AFTER INSERT OR UPDATE OF timezone ON people
FOR EACH ROW EXECUTE FUNCTION reschedule_person();

CREATE FUNCTION announce_plugins() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NOTIFY sayso_plugins;
    RETURN NULL;
END $$;

CREATE TRIGGER announce_plugins AFTER INSERT OR DELETE OR UPDATE OF generation ON installed_plugins
FOR EACH STATEMENT EXECUTE FUNCTION announce_plugins();
