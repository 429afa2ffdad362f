-- Whoever is to be on a list once they accept, also while the request to them still waits for its second approval,
-- and while a yes to either has yet to be carried out.
CREATE VIEW list_invitations AS
SELECT sender_id, payload::jsonb #>> '{target,list,id}' AS list_id,
    (payload::jsonb #>> '{target,receiver,id}')::bigint AS person_id, requests.created_at
FROM requests JOIN proposals ON proposals.id = requests.proposal_id
WHERE (kind = 'share' OR (kind, requests.plugin, requests.action) = ('approval', 'team', 'propose_share'))
    AND (SELECT outcome FROM request_outcomes AS its WHERE its.request_id = requests.id) IN ('open', 'accepted');

-- Joins a list for the receiver of an accepted request, if whoever asked is still its creator.
CREATE FUNCTION accept_list(approval record, write jsonb) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    request requests := accepted_request(approval.proposal_id);
    list uuid := write ->> 'id';
BEGIN
    IF (request.kind, request.target #>> '{list,id}') IS DISTINCT FROM ('share', list::text) THEN
        RETURN 'not_approved';
    ELSIF NOT EXISTS (SELECT FROM lists WHERE (id, person_id) = (list, request.sender_id)) THEN
        RETURN 'list_gone';
    END IF;
    PERFORM join_list(list, approval.person_id);  -- Somebody who was asked twice may be on it already.
    RETURN 'finished';
END $$;

-- Sends a notice to each of a person's chats, unless they are disabled.
CREATE FUNCTION tell_person(person bigint, notice jsonb) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO outbox (chat_id, message_id, verb, body, unasked, due_at)
    SELECT id, gen_random_uuid(), 'send', notice::json, true, now()
    FROM chats
    WHERE person_id = person AND address IS NOT NULL AND (SELECT active FROM people WHERE id = person);
END $$;

-- Takes the approved members off a list. Its creator may take anybody off, and a member only themselves.
-- Taking everybody off also ends the invitations, and covers whoever has accepted one since the preview.
-- The notice goes to whoever is removed, or to the creator if a member leaves.
CREATE FUNCTION remove_members(approval record, write jsonb) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    list uuid := write ->> 'id';
    leaving bigint[] := ARRAY(SELECT jsonb_array_elements_text(write -> 'member_ids')::bigint);
    creator bigint := (SELECT person_id FROM lists WHERE id = list);
    member bigint;
BEGIN
    IF (list::text, write -> 'member_ids') IS DISTINCT FROM
        (approval.payload #>> '{target,list,id}', jsonb_path_query_array(approval.payload, '$.target.leaving[*].id')) THEN
        RETURN 'not_approved';
    ELSIF creator IS NULL THEN
        RETURN 'list_gone';
    ELSIF leaving <> ARRAY[approval.person_id]
        AND (creator <> approval.person_id OR NOT 'list:share' = ANY (approval.permissions)) THEN
        RETURN 'not_allowed';
    END IF;
    IF approval.payload #>> '{target,everybody}' = 'true' AND creator = approval.person_id THEN
        UPDATE requests SET state = 'void', cause = 'unshared'
        FROM proposals
        WHERE requests.state = 'open' AND proposals.id = requests.proposal_id
            AND (kind = 'share' OR (kind, requests.plugin) = ('approval', 'team')
                AND requests.action IN ('propose_share', 'propose_join'))
            AND payload::jsonb #>> '{target,list,id}' = list::text;
        leaving := ARRAY(SELECT person_id FROM list_members WHERE list_id = list ORDER BY person_id);
    END IF;
    FOREACH member IN ARRAY leaving LOOP
        IF leave_list(list, member) THEN
            PERFORM tell_person(CASE member WHEN approval.person_id THEN creator ELSE member END, write -> 'notice');
        END IF;
    END LOOP;
    RETURN 'finished';
END $$;

-- Voids the open requests to join a list that has gone, or to which the answer has been given.
-- Otherwise somebody who was asked twice could undo their removal by accepting the other request.
CREATE FUNCTION void_shares() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    changed json := to_json(coalesce(NEW, OLD));
BEGIN
    UPDATE requests SET state = 'void', cause = CASE TG_TABLE_NAME WHEN 'lists' THEN 'list_gone' ELSE 'members_changed' END
    WHERE state = 'open' AND kind = 'share' AND target #>> '{list,id}' = changed ->> TG_ARGV[0]
        AND (TG_TABLE_NAME = 'lists' OR (changed ->> 'person_id')::bigint = ANY (receiver_ids));
    RETURN NULL;
END $$;

CREATE TRIGGER void_shares AFTER DELETE ON lists FOR EACH ROW EXECUTE FUNCTION void_shares('id');
CREATE TRIGGER void_shares AFTER INSERT OR DELETE ON list_members FOR EACH ROW EXECUTE FUNCTION void_shares('list_id');

-- Wakes the open web pages of everybody on a list whose items or members have changed. Nothing is sent to Telegram.
CREATE FUNCTION wake_members() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    PERFORM pg_notify('sayso_web', id::text) FROM chats
    WHERE channel = 'web' AND address = ANY (ARRAY(
        SELECT person_id::text FROM visible_lists WHERE id = ANY (ARRAY[OLD.list_id, NEW.list_id])
    ));
    RETURN NULL;
END $$;

CREATE TRIGGER wake_members_when_added AFTER INSERT ON tasks
FOR EACH ROW WHEN (NEW.list_id IS NOT NULL) EXECUTE FUNCTION wake_members();
CREATE TRIGGER wake_members_when_changed AFTER UPDATE ON tasks
FOR EACH ROW WHEN (coalesce(OLD.list_id, NEW.list_id) IS NOT NULL) EXECUTE FUNCTION wake_members();
CREATE TRIGGER wake_members_when_deleted AFTER DELETE ON tasks
FOR EACH ROW WHEN (OLD.list_id IS NOT NULL) EXECUTE FUNCTION wake_members();
CREATE TRIGGER wake_members AFTER INSERT OR UPDATE OR DELETE ON list_members
FOR EACH ROW EXECUTE FUNCTION wake_members();
CREATE TRIGGER wake_browsers AFTER DELETE ON list_members FOR EACH ROW EXECUTE FUNCTION wake_browsers('person_id');

CREATE TABLE departures (
    person_id bigint NOT NULL,
    left_at timestamptz NOT NULL,
    CONSTRAINT departures_pkey PRIMARY KEY (person_id),
    CONSTRAINT departures_person_id_fkey FOREIGN KEY (person_id) REFERENCES people (id)
);

-- Notes when a person lost a list. A turn that is under way may have read the list, so its whole lease counts as before.
CREATE FUNCTION note_departure() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    INSERT INTO departures
    SELECT OLD.person_id, greatest(clock_timestamp(), max(due_at))
    FROM chats WHERE person_id = OLD.person_id AND lease_owner IS NOT NULL
    ON CONFLICT (person_id) DO UPDATE SET left_at = greatest(departures.left_at, excluded.left_at);
    RETURN NULL;
END $$;

CREATE TRIGGER note_departure AFTER DELETE ON list_members FOR EACH ROW EXECUTE FUNCTION note_departure();
