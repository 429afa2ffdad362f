-- Under a rule, a person's Approve opens a request, and an approver's Approve of its copy queues the attempt.

-- For an approval, the revision of its sender's chat when they approved.
ALTER TABLE requests ADD COLUMN tapped_revision BIGINT;

-- A rule for the whole of `team` has had its say when a request was sent, so it does not hold back the Accept as well.
CREATE FUNCTION rule_covers(rule approval_rules, proposal proposals) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT rule.target IN (proposal.plugin, proposal.plugin || '.' || proposal.action)
            AND (rule.target <> 'team' OR proposal.request_id IS NULL)
        OR rule.permissions && proposal.permissions
$$;

-- Who may give a proposal its second approval right now, or null if it needs none. Every rule over it must allow them.
CREATE FUNCTION find_approvers(proposed uuid) RETURNS bigint[] LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
DECLARE
    proposal proposals := (SELECT proposals FROM proposals WHERE id = proposed);
    rules approval_rules[] := ARRAY(SELECT rule FROM approval_rules AS rule WHERE rule_covers(rule, proposal));
BEGIN
    IF cardinality(rules) = 0 THEN
        RETURN NULL;
    END IF;
    RETURN ARRAY(
        SELECT id FROM people
        WHERE active AND NOT 'approval:give' = ANY (revoked)
            AND id <> (SELECT person_id FROM chats WHERE chats.id = proposal.chat_id)
            AND (SELECT bool_and(id = ANY (approver_ids) OR (from_admins AND role = 'admin')) FROM unnest(rules))
        ORDER BY id
    );
END $$;

-- Whether a request is this person's to decide. An approver who has lost that right can neither give nor decline it.
CREATE FUNCTION may_decide(request uuid, person bigint) RETURNS boolean LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM requests
        WHERE id = request AND person = ANY (receiver_ids)
            AND (kind <> 'approval' OR person = ANY (find_approvers(proposal_id)))
    );
END $$;

-- Whether an approved edit may use a permission that its action does not need, as when it gives a todo a time.
-- If a rule covers that permission, the proposal must have named it, and so have had its second approval.
CREATE FUNCTION may_also(person bigint, approved text[], permission text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN has_permission(person, permission)
        AND (permission = ANY (approved) OR NOT EXISTS (SELECT FROM approval_rules WHERE permission = ANY (permissions)));
END $$;

-- Whether a proposal needs no second approval, or has one from somebody who could still give it.
CREATE FUNCTION has_every_approval(proposed uuid) RETURNS boolean LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
DECLARE
    approvers bigint[] := find_approvers(proposed);
BEGIN
    RETURN approvers IS NULL OR EXISTS (
        SELECT FROM requests
        WHERE proposal_id = proposed AND kind = 'approval' AND state = 'accepted' AND decided_by = ANY (approvers)
    );
END $$;

-- Whether a proposal may be carried out right now: its person, its request's sender and its approver all still may.
CREATE OR REPLACE VIEW proposal_authority AS
SELECT proposal_id, allowed AND (request_id IS NULL OR may_still_ask(request_id))
    AND (NOT EXISTS (SELECT FROM approval_rules) OR has_every_approval(proposal_id)) AS allowed
FROM own_authority;

-- Enough of a preview to tell its request from others. A todo's first line names it, whereas an outside action's may be
-- only its account. Of several todos, each has a numbered line that begins with its words.
CREATE FUNCTION gist_of(preview json, is_outside boolean) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    WITH lines AS (
        SELECT value, place, label ~ '^#?[0-9]+$' AS is_numbered
        FROM json_each_text(preview -> 'lines') WITH ORDINALITY AS line (label, value, place)
    ),
    gist AS (
        SELECT concat_ws(': ', preview ->> 'title', CASE
            WHEN bool_or(is_numbered AND place = 1)
                THEN string_agg(split_part(value, E'\n', 1), ', ' ORDER BY place) FILTER (WHERE is_numbered)
            ELSE string_agg(replace(value, E'\n', ' '), ', ' ORDER BY place)
                FILTER (WHERE place <= CASE WHEN is_outside THEN 2 ELSE 1 END)
        END) AS words
        FROM lines
    )
    SELECT CASE WHEN char_length(words) > 200 THEN left(words, 199) || '…' ELSE words END FROM gist
$$;

-- The ids of the todos that a proposal is bound to. An installed plugin's target may have other things with ids.
CREATE FUNCTION find_target_ids(payload jsonb) RETURNS uuid[] LANGUAGE sql STABLE AS $$
    SELECT ARRAY(
        SELECT DISTINCT (todo ->> 'id')::uuid FROM jsonb_each(index_targets(payload)) AS targets (key, todo)
        WHERE is_uuid(todo ->> 'id')
    )
$$;

-- Whether a todo is no longer as a proposal has it, so that its write would be refused.
CREATE FUNCTION has_changed_target(proposal proposals) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
DECLARE
    targets jsonb := index_targets(proposal.payload::jsonb);
    ids uuid[] := find_target_ids(proposal.payload::jsonb);
BEGIN
    RETURN EXISTS (SELECT FROM tasks WHERE id = ANY (ids) AND NOT targets ? concat(id, ' ', revision))
        OR proposal.action <> 'propose_restore' AND EXISTS (
            SELECT FROM deletions WHERE id = ANY (ids) AND NOT EXISTS (SELECT FROM tasks WHERE tasks.id = deletions.id)
        );
END $$;

-- Takes the proposer's own Approve under a rule, and returns the tap's verdict. A refusal changes nothing.
CREATE FUNCTION refer_proposal(proposal proposals, chat chats, message uuid, request uuid, approvers bigint[])
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    verdict text;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('sayso requests of ' || chat.person_id));
    verdict := CASE
        WHEN (SELECT allowed FROM own_authority WHERE proposal_id = proposal.id) IS NOT TRUE THEN 'forbidden'
        -- It was drawn before the rule. In a moment the intake knows the rule too, and finds it out of date.
        WHEN proposal.preview IS NULL THEN 'busy'
        WHEN approvers = '{}' THEN 'no_approver'
        WHEN NOT has_room_to_ask(chat.person_id) THEN 'too_many_requests'
        WHEN proposal.request_id IS NOT NULL THEN accept_request(proposal.id, chat.person_id)
        ELSE 'approved'
    END;
    IF verdict <> 'approved' THEN
        RETURN verdict;
    END IF;
    PERFORM open_request(request, proposal.id, message, jsonb_build_object(
        'kind', 'approval', 'receiver_ids', approvers, 'plugin', proposal.plugin, 'action', proposal.action,
        'content', proposal.payload::jsonb -> 'content', 'target', find_target_ids(proposal.payload::jsonb),
        'gist', coalesce(
            -- A hand-over's own title says "for you", which an approver would take to mean themselves.
            (SELECT 'Hand-over: ' || gist FROM requests WHERE id = proposal.request_id AND kind = 'hand_over'),
            gist_of(proposal.preview, proposal.is_outside)
        )
    ));
    UPDATE requests SET tapped_revision = chat.revision WHERE id = request;
    INSERT INTO audit (action, person_id, details)
    VALUES ('proposal.approved', chat.person_id, json_build_object(
        'proposal_id', proposal.id, 'request_id', request, 'payload_hash', proposal.payload_hash, 'channel', chat.channel
    ));
    IF has_changed_target(proposal) THEN
        UPDATE requests SET state = 'void', cause = 'todo_changed' WHERE id = request;
    END IF;
    RETURN 'referred';
END $$;

-- Takes an approver's Approve of their copy, and returns the tap's verdict. The attempt is the proposer's.
CREATE FUNCTION second_proposal(copy proposals, chat chats, request requests, attempt uuid) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    proposal proposals := (SELECT proposals FROM proposals WHERE id = request.proposal_id);
    verdict text;
BEGIN
    IF (proposal.payload_hash, proposal.preview_hash) IS DISTINCT FROM (copy.payload_hash, copy.preview_hash)
        OR proposal.baseline IS NOT NULL
            AND find_staleness(proposal.baseline, proposal.plugin, request.sender_id) IS NOT NULL
    THEN
        UPDATE requests SET state = 'void', cause = 'changed' WHERE id = request.id AND state = 'open';
        RETURN 'ended';
    ELSIF request.state = 'open' AND NOT may_decide(request.id, chat.person_id) THEN
        RETURN 'forbidden';
    END IF;
    verdict := accept_request(copy.id, chat.person_id);
    IF verdict <> 'approved' THEN
        RETURN verdict;
    END IF;
    -- With no message to edit, the result comes as a new one, which the proposer hears.
    INSERT INTO attempts (
        id, proposal_id, payload_hash, person_id, chat_id, is_outside, plugin, action, revision, tapped_revision, due_at
    ) VALUES (
        attempt, proposal.id, proposal.payload_hash, request.sender_id, proposal.chat_id, proposal.is_outside,
        proposal.plugin, proposal.action, request.tapped_revision, request.tapped_revision, now()
    );
    INSERT INTO audit (action, person_id, details)
    VALUES ('approval.given', request.sender_id, json_build_object(
        'by', chat.person_id, 'proposal_id', proposal.id, 'attempt_id', attempt, 'request_id', request.id,
        'payload_hash', proposal.payload_hash, 'channel', chat.channel
    ));
    RETURN 'seconded';
END $$;

-- Returns the verdict of an Approve in which somebody else may have a say. `next_id` is for the attempt or the request
-- that it leads to. The caller queues an attempt only for 'approved'.
CREATE FUNCTION take_joint_approval(proposed uuid, message uuid, next_id uuid) RETURNS text
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    proposal proposals := (SELECT proposals FROM proposals WHERE id = proposed);
    chat chats := (SELECT chats FROM chats WHERE id = proposal.chat_id);
    request requests := (SELECT requests FROM requests WHERE id = proposal.request_id);
    approvers bigint[] := find_approvers(proposed);
BEGIN
    -- A batch of taps comes in the order of its chats, so two batches could lock two requests in opposite orders.
    -- They take turns instead. Each has locked all its chats by now.
    IF request.id IS NOT NULL OR approvers IS NOT NULL THEN
        PERFORM pg_advisory_xact_lock(hashtext('sayso taps on requests'));
    END IF;
    RETURN CASE
        WHEN request.kind = 'approval' THEN second_proposal(proposal, chat, request, next_id)
        WHEN approvers IS NOT NULL THEN refer_proposal(proposal, chat, message, next_id, approvers)
        WHEN proposal.request_id IS NOT NULL THEN accept_request(proposed, chat.person_id)
        WHEN (SELECT allowed FROM own_authority WHERE proposal_id = proposed) THEN 'approved'
        ELSE 'forbidden'
    END;
END $$;

-- The verdict of a repeated Approve by a proposer or an approver, or null if the proposal has no second approval.
CREATE FUNCTION recall_joint_approval(proposed uuid) RETURNS text LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    RETURN (
        SELECT CASE state
            WHEN 'open' THEN 'awaited'
            WHEN 'accepted' THEN (SELECT state FROM attempts WHERE proposal_id = requests.proposal_id)
            ELSE 'ended'
        END
        FROM requests
        WHERE kind = 'approval'
            AND (proposal_id = proposed OR id = (SELECT request_id FROM proposals WHERE proposals.id = proposed))
    );
END $$;

-- A change of a rule voids the approvals that wait under it, or would from now on.
CREATE FUNCTION void_ruled_requests() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    UPDATE requests SET state = 'void', cause = 'rule_changed'
    FROM proposals AS proposal
    WHERE requests.state = 'open' AND kind = 'approval' AND proposal.id = requests.proposal_id
        AND (rule_covers(OLD, proposal) OR rule_covers(NEW, proposal));
    RETURN NULL;
END $$;

CREATE TRIGGER void_ruled_requests AFTER INSERT OR UPDATE OR DELETE ON approval_rules
FOR EACH ROW EXECUTE FUNCTION void_ruled_requests();

-- Voids the approvals that a change of their todo has overtaken, so that nobody waits days for what cannot run.
-- An approval's target is the ids of its todos. As in `void_offers`, one that is being decided is left to its write.
CREATE INDEX requests_open_approvals ON requests USING gin (target) WHERE state = 'open' AND kind = 'approval';

CREATE FUNCTION void_overtaken_approvals() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    UPDATE requests SET state = 'void', cause = 'todo_changed'
    WHERE id = ANY (ARRAY(
        SELECT id FROM requests WHERE state = 'open' AND kind = 'approval' AND target ? OLD.id::text
        FOR NO KEY UPDATE SKIP LOCKED
    ));
    RETURN NULL;
END $$;

CREATE TRIGGER void_approvals_when_changed AFTER UPDATE OF revision ON tasks
FOR EACH ROW WHEN (OLD.revision <> NEW.revision) EXECUTE FUNCTION void_overtaken_approvals();
CREATE TRIGGER void_approvals_when_deleted AFTER DELETE ON tasks
FOR EACH ROW EXECUTE FUNCTION void_overtaken_approvals();

-- An approval that none of its receivers can give any more would only wait to expire.
CREATE FUNCTION void_unapprovable_requests() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    UPDATE requests SET state = 'void', cause = 'no_receiver'
    WHERE state = 'open' AND kind = 'approval' AND NEW.id = ANY (receiver_ids)
        AND (receiver_ids && find_approvers(proposal_id)) IS NOT TRUE;
    RETURN NULL;
END $$;

CREATE TRIGGER void_unapprovable_requests AFTER UPDATE OF active, role, revoked ON people
FOR EACH ROW EXECUTE FUNCTION void_unapprovable_requests();
