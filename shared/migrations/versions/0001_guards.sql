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
        AND people.role = ANY (proposals.roles) AND proposals.permission <> ALL (people.revoked) AS allowed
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
BEFORE UPDATE OF id, chat_id, draft_id, version, payload, payload_hash, preview_hash, contract_digest, permission,
    roles, expires_at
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
    person bigint;
BEGIN
    IF TG_TABLE_NAME = 'people' THEN person = NEW.id; ELSE person = coalesce(NEW.assignee_id, OLD.assignee_id); END IF;
    PERFORM pg_notify('sayso_web', id::text) FROM chats
    WHERE (SELECT signed_in_at FROM people WHERE id = person) IS NOT NULL AND channel = 'web' AND address = person::text;
    RETURN NULL;
END $$;

CREATE TRIGGER wake_browsers AFTER INSERT OR UPDATE OR DELETE ON tasks FOR EACH ROW EXECUTE FUNCTION wake_browsers();
CREATE TRIGGER wake_browsers AFTER UPDATE OF active, timezone ON people FOR EACH ROW EXECUTE FUNCTION wake_browsers();
