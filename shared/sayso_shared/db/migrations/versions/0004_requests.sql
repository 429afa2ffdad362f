-- A request is something that somebody else asks, which waits for a receiver's tap.
CREATE TABLE requests (
    id UUID NOT NULL,
    kind TEXT NOT NULL,
    sender_id BIGINT,
    proposal_id UUID,
    chat_id BIGINT,
    message_id UUID,
    receiver_ids BIGINT[] NOT NULL,
    plugin TEXT NOT NULL,
    action TEXT NOT NULL,
    content JSONB NOT NULL,
    target JSONB,
    gist TEXT NOT NULL,
    state TEXT DEFAULT 'open' NOT NULL,
    decided_by BIGINT,
    reason TEXT,
    cause TEXT,
    accepted_proposal_id UUID,
    told TEXT,
    due_at TIMESTAMP WITH TIME ZONE DEFAULT now(),
    expires_at TIMESTAMP WITH TIME ZONE DEFAULT now() + interval '7 days' NOT NULL,
    closed_at TIMESTAMP WITH TIME ZONE,
    created_at TIMESTAMP WITH TIME ZONE DEFAULT now() NOT NULL,
    CONSTRAINT requests_pkey PRIMARY KEY (id),
    CONSTRAINT requests_known_kind CHECK (kind IN ('hand_over', 'share', 'approval')),
    CONSTRAINT requests_known_state CHECK (state IN ('open', 'accepted', 'declined', 'withdrawn', 'expired', 'void')),
    CONSTRAINT requests_accepted_by_a_tap CHECK ((state = 'accepted') = (accepted_proposal_id IS NOT NULL)),
    CONSTRAINT requests_sender_is_no_receiver CHECK (sender_id <> ALL (receiver_ids)),
    CONSTRAINT requests_unique_proposal_id_kind UNIQUE (proposal_id, kind)
);
CREATE INDEX requests_by_created_at ON requests (created_at);
CREATE INDEX requests_by_sender_id ON requests (sender_id);
CREATE INDEX requests_due ON requests (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX requests_open ON requests (sender_id) WHERE state = 'open';
CREATE INDEX requests_waiting ON requests USING gin (receiver_ids) WITH (fastupdate = off) WHERE state = 'open';

CREATE TABLE request_copies (
    request_id UUID NOT NULL,
    message_id UUID NOT NULL,
    chat_id BIGINT NOT NULL,
    presentation_id UUID NOT NULL,
    proposal_id UUID,
    CONSTRAINT request_copies_pkey PRIMARY KEY (request_id, message_id),
    CONSTRAINT request_copies_request_id_fkey FOREIGN KEY(request_id) REFERENCES requests (id) ON DELETE CASCADE
);

ALTER TABLE chats ADD COLUMN awaited_reason JSON;

ALTER TABLE proposals ADD COLUMN request_id UUID;
CREATE TRIGGER request_id_is_immutable BEFORE UPDATE OF request_id ON proposals
FOR EACH ROW EXECUTE FUNCTION refuse_change();

CREATE TRIGGER request_is_immutable
BEFORE UPDATE OF id, kind, sender_id, proposal_id, receiver_ids, plugin, action, content, target, gist
ON requests FOR EACH ROW EXECUTE FUNCTION refuse_change();

CREATE TRIGGER request_closes_once AFTER UPDATE OF state ON requests
FOR EACH ROW WHEN (OLD.state <> 'open') EXECUTE FUNCTION refuse_change();

-- Whatever closes a request has only to set its state. This records that, and has the runtime tell its people.
CREATE FUNCTION note_closed_request() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    -- An agent's request has no sender, and concerns the one person whom it asks.
    person bigint := coalesce(NEW.decided_by, NEW.sender_id, NEW.receiver_ids[1]);
BEGIN
    NEW.closed_at := now();
    NEW.due_at := now();
    INSERT INTO audit (action, person_id, details)
    VALUES ('request.' || NEW.state, person, json_strip_nulls(json_build_object(
        'request_id', NEW.id, 'kind', NEW.kind, 'sender_id', NEW.sender_id, 'decided_by', NEW.decided_by,
        'cause', NEW.cause, 'proposal_id', coalesce(NEW.accepted_proposal_id, NEW.proposal_id)
    )));
    NOTIFY sayso_requests;
    RETURN NEW;
END $$;

CREATE TRIGGER note_closed_request BEFORE UPDATE OF state ON requests
FOR EACH ROW WHEN (NEW.state <> 'open') EXECUTE FUNCTION note_closed_request();

CREATE FUNCTION note_reason() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.due_at := now();
    NOTIFY sayso_requests;
    RETURN NEW;
END $$;

CREATE TRIGGER note_reason BEFORE UPDATE OF reason ON requests FOR EACH ROW EXECUTE FUNCTION note_reason();

-- How far each request has come: its state or, once its attempt has ended, that attempt's, with its code.
-- An accepted request has no attempt while it waits for a second approval, and gets none if that is not given.
CREATE VIEW request_outcomes AS
SELECT id AS request_id, CASE WHEN state <> 'accepted' THEN state ELSE coalesce(
    (SELECT state FROM attempts WHERE proposal_id = requests.accepted_proposal_id AND finished_at IS NOT NULL),
    (
        SELECT 'not_seconded' FROM requests AS second
        WHERE second.proposal_id = requests.accepted_proposal_id AND second.kind = 'approval'
            AND second.state NOT IN ('open', 'accepted')
    ),
    'accepted'
) END AS outcome,
(SELECT receipt ->> 'code' FROM attempts WHERE proposal_id = requests.accepted_proposal_id) AS code
FROM requests;

-- Whether a proposal's own person may have it carried out right now, whoever else has a say in it.
CREATE VIEW own_authority AS
SELECT
    proposals.id AS proposal_id,
    proposals.request_id,
    people.active AND chats.address IS NOT NULL
        AND people.role = ANY (proposals.roles) AND NOT proposals.permissions && people.revoked
        AND NOT EXISTS (
            SELECT FROM installed_plugins AS plugin
            WHERE 'plugin:' || plugin.id || ':use' = ANY (proposals.permissions)
                AND NOT (plugin.for_everybody OR people.role = 'admin' OR people.id = ANY (plugin.user_ids))
        ) AS allowed
FROM proposals
JOIN chats ON chats.id = proposals.chat_id
JOIN people ON people.id = chats.person_id;

-- Whether a request's sender may still ask what they approved. If that was an Accept, so must whoever asked them.
CREATE FUNCTION may_still_ask(request uuid) RETURNS boolean LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
BEGIN
    RETURN (
        SELECT allowed AND (request_id IS NULL OR may_still_ask(request_id)) FROM own_authority
        WHERE proposal_id = (SELECT proposal_id FROM requests WHERE id = request)
    ) IS TRUE;
END $$;

-- Whether a proposal may be carried out right now. One that answers a request needs its sender's authority too.
CREATE OR REPLACE VIEW proposal_authority AS
SELECT proposal_id, allowed AND (request_id IS NULL OR may_still_ask(request_id)) AS allowed FROM own_authority;

CREATE OR REPLACE VIEW approved_proposals AS
SELECT id, draft_id, version, payload, contract_digest, preview_hash, preview, single_contracts,
    onward IS NOT NULL AS goes_on, request_id
FROM proposals WHERE state = 'claimed';

-- Whether a person has fewer open requests than one sender may.
CREATE FUNCTION has_room_to_ask(sender bigint) RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    RETURN (SELECT count(*) < 20 FROM requests WHERE sender_id = sender AND state = 'open');
END $$;

-- Opens a request for a proposal that its person has approved. False means that they have too many open.
-- `asked` has the request's kind, receiver_ids, plugin, action, content, target and gist.
CREATE FUNCTION open_request(request uuid, approved uuid, message uuid, asked jsonb) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    new requests := jsonb_populate_record(NULL::requests, asked);
    chat chats;
BEGIN
    SELECT * INTO STRICT chat FROM chats WHERE id = (SELECT chat_id FROM proposals WHERE id = approved);
    PERFORM pg_advisory_xact_lock(hashtext('sayso requests of ' || chat.person_id));
    IF NOT has_room_to_ask(chat.person_id) THEN
        RETURN false;
    END IF;
    INSERT INTO requests (
        id, kind, sender_id, proposal_id, chat_id, message_id, receiver_ids, plugin, action, content, target, gist
    ) VALUES (
        request, new.kind, chat.person_id, approved, chat.id, message, new.receiver_ids, new.plugin, new.action,
        new.content, new.target, new.gist
    );
    INSERT INTO audit (action, person_id, details)
    VALUES ('request.opened', chat.person_id, json_build_object(
        'request_id', request, 'kind', new.kind, 'receiver_ids', new.receiver_ids, 'proposal_id', approved
    ));
    NOTIFY sayso_requests;
    RETURN true;
END $$;

-- Makes an `ask` write, whose request takes the attempt's id. Its target must be the approved one, which names the
-- receiver, and each value of its content must stand in the approved payload. Its todo or list must still be there to
-- offer, or the receiver would be asked for what they cannot get.
CREATE FUNCTION make_ask(approval record, ask jsonb) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    permission text := CASE ask ->> 'kind' WHEN 'hand_over' THEN 'todo:hand-over' WHEN 'share' THEN 'list:share' END;
    receiver bigint := approval.payload #>> '{target,receiver,id}';
BEGIN
    IF (permission = ANY (approval.permissions)) IS NOT TRUE THEN
        RETURN 'not_allowed';
    ELSIF ((ask ->> 'receiver_id')::bigint, ask -> 'target') IS DISTINCT FROM (receiver, approval.payload -> 'target')
        OR EXISTS (
            SELECT value FROM jsonb_each(ask -> 'content') EXCEPT SELECT jsonb_path_query(approval.payload, 'strict $.**')
        ) THEN
        RETURN 'not_approved';
    ELSIF NOT EXISTS (SELECT FROM people WHERE id = receiver AND active AND id <> approval.person_id) THEN
        RETURN 'no_receiver';
    ELSIF ask #>> '{target,todo,id}' <> '' AND NOT EXISTS (
        SELECT FROM tasks
        WHERE id = nullif(ask #>> '{target,todo,id}', '')::uuid AND assignee_id = approval.person_id
            AND revision = (ask #>> '{target,todo,revision}')::int AND NOT has_moved_on(tasks, approval.proposal_id)
    ) THEN
        RETURN 'conflict';
    ELSIF ask ->> 'kind' = 'share' AND NOT EXISTS (SELECT FROM lists WHERE id = (ask #>> '{target,list,id}')::uuid) THEN
        RETURN 'list_gone';
    END IF;
    ask := ask || jsonb_build_object('receiver_ids', ARRAY[receiver], 'plugin', approval.payload #> '{terms,plugin}');
    RETURN CASE
        WHEN open_request(approval.attempt_id, approval.proposal_id, (ask ->> 'message_id')::uuid, ask) THEN 'finished'
        ELSE 'too_many_requests'
    END;
END $$;

-- Takes a receiver's tap on their copy of a request, and returns the tap's verdict.
-- The request's lock lets the first decision win, against a withdrawal, another receiver and another copy.
CREATE FUNCTION accept_request(copy uuid, receiver bigint) RETURNS text LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    request requests;
BEGIN
    SELECT * INTO request FROM requests
    WHERE id = (SELECT request_id FROM proposals WHERE id = copy) AND receiver = ANY (receiver_ids)
    FOR NO KEY UPDATE;
    IF request.state IS DISTINCT FROM 'open' OR request.expires_at <= now() THEN
        RETURN 'ended';
    ELSIF NOT may_still_ask(request.id) THEN
        UPDATE requests SET state = 'void', cause = 'no_sender' WHERE id = request.id;
        RETURN 'ended';
    ELSIF (SELECT allowed FROM own_authority WHERE proposal_id = copy) IS NOT TRUE THEN
        RETURN 'forbidden';
    END IF;
    UPDATE requests
    SET state = 'accepted', decided_by = receiver,
        accepted_proposal_id = CASE kind WHEN 'approval' THEN proposal_id ELSE copy END
    WHERE id = request.id;
    RETURN 'approved';
END $$;

-- The request that this proposal's tap has accepted, or nulls. A write that acts for the sender must ask this first.
CREATE FUNCTION accepted_request(copy uuid) RETURNS requests LANGUAGE sql STABLE AS $$
    SELECT * FROM requests WHERE id = (SELECT request_id FROM proposals WHERE id = copy) AND accepted_proposal_id = copy
$$;
