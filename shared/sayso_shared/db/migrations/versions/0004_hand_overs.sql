-- A todo that one person has accepted from another, as its sender knows it. The receiver's later changes stay theirs.
CREATE TABLE hand_overs (
    task_id UUID NOT NULL,
    sender_id BIGINT NOT NULL,
    receiver_id BIGINT NOT NULL,
    description TEXT NOT NULL,
    date DATE,
    state TEXT DEFAULT 'todo' NOT NULL,
    told TEXT DEFAULT 'todo' NOT NULL,
    due_at TIMESTAMP WITH TIME ZONE,
    CONSTRAINT hand_overs_pkey PRIMARY KEY (task_id, sender_id),
    CONSTRAINT hand_overs_known_state CHECK (state IN ('todo', 'done', 'deleted', 'stranded')),
    CONSTRAINT hand_overs_sender_id_fkey FOREIGN KEY(sender_id) REFERENCES people (id),
    CONSTRAINT hand_overs_receiver_id_fkey FOREIGN KEY(receiver_id) REFERENCES people (id)
);
CREATE INDEX hand_overs_by_sender_id ON hand_overs (sender_id);
CREATE INDEX hand_overs_due ON hand_overs (due_at) WHERE due_at IS NOT NULL;

-- What a task's senders may know of it. An open one is stranded while the person who has it is disabled.
CREATE FUNCTION hand_over_state(task tasks) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN task.id IS NULL THEN 'deleted'
        WHEN task.status = 'todo' AND NOT (SELECT active FROM people WHERE id = task.assignee_id) THEN 'stranded'
        ELSE task.status
    END
$$;

-- Records that a task's creator waits for it, unless that is known. One that recurs has no one day to be done by.
CREATE FUNCTION note_hand_over(task tasks) RETURNS void LANGUAGE sql AS $$
    INSERT INTO hand_overs (task_id, sender_id, receiver_id, description, date, state, told)
    VALUES (
        task.id, task.created_by, task.assignee_id, task.description, CASE WHEN NOT recurs(task) THEN task.date END,
        hand_over_state(task), hand_over_state(task)
    )
    ON CONFLICT DO NOTHING
$$;

-- Has a task's senders told that it is done, open again or deleted. An import or an Undo may also bring it back.
CREATE FUNCTION follow_hand_over() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    IF TG_OP = 'INSERT' THEN
        PERFORM note_hand_over(NEW);
    END IF;
    UPDATE hand_overs SET state = hand_over_state(NEW), due_at = now()
    WHERE task_id = coalesce(NEW.id, OLD.id) AND state <> hand_over_state(NEW);
    RETURN NULL;
END $$;

CREATE TRIGGER follow_hand_over_in AFTER INSERT ON tasks
FOR EACH ROW WHEN (NEW.created_by <> NEW.assignee_id) EXECUTE FUNCTION follow_hand_over();
CREATE TRIGGER follow_hand_over AFTER UPDATE OF status OR DELETE ON tasks
FOR EACH ROW EXECUTE FUNCTION follow_hand_over();

-- Has the senders of a person's tasks told that those are stranded, or open again.
CREATE FUNCTION follow_assignee() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    UPDATE hand_overs SET state = hand_over_state(tasks), due_at = now()
    FROM tasks
    WHERE tasks.id = hand_overs.task_id AND tasks.assignee_id = NEW.id AND hand_overs.state IN ('todo', 'stranded');
    RETURN NULL;
END $$;

CREATE TRIGGER follow_assignee AFTER UPDATE OF active ON people
FOR EACH ROW WHEN (OLD.active <> NEW.active) EXECUTE FUNCTION follow_assignee();

-- Voids the open offers of a task that is no longer as they show it. To wait for one that is being decided could
-- deadlock, and `take_task` refuses it anyway.
CREATE FUNCTION void_offers() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    UPDATE requests SET state = 'void', cause = 'todo_changed'
    WHERE id = ANY (ARRAY(
        SELECT id FROM requests
        WHERE sender_id = OLD.assignee_id AND state = 'open' AND kind = 'hand_over'
            AND target #>> '{todo,id}' = OLD.id::text
        FOR NO KEY UPDATE SKIP LOCKED
    ));
    RETURN NULL;
END $$;

CREATE TRIGGER void_offers_when_changed AFTER UPDATE OF revision, assignee_id, updated_at ON tasks
FOR EACH ROW WHEN ((OLD.revision, OLD.assignee_id, OLD.updated_at) <> (NEW.revision, NEW.assignee_id, NEW.updated_at))
EXECUTE FUNCTION void_offers();
CREATE TRIGGER void_offers_when_deleted AFTER DELETE ON tasks FOR EACH ROW EXECUTE FUNCTION void_offers();

-- Whether a task is the todo that was offered, as a receiver in this zone gets it.
CREATE FUNCTION is_as_offered(offered jsonb, task tasks, zone text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
DECLARE
    was tasks := jsonb_populate_record(NULL::tasks, offered - 'id');
BEGIN
    RETURN coalesce(
        (task.description, task.note, task.important, task.later_times, task.skipped, task.moved, task.timezone)
            IS NOT DISTINCT FROM (was.description, was.note, was.important, was.later_times, was.skipped, was.moved, zone)
        AND is_approved_repeat(task.repeat, was.repeat)
        AND CASE
            -- A repeat starts at its first ring, which only Python can work out.
            WHEN recurs(was) THEN task.time IS NOT DISTINCT FROM was.time
            -- A saved single reminder keeps its moment. Postgres may have other zone rules than Python.
            WHEN offered ->> 'id' <> '' AND was.time IS NOT NULL AND was.timezone <> zone
                THEN task.time IS NOT NULL AND abs(task.date - was.date) <= 2
            ELSE (task.date, task.time) IS NOT DISTINCT FROM (was.date, was.time)
        END,
        false
    );
END $$;

-- Moves a sender's task to its receiver, under a new number and off its list. A snooze does not go with it.
CREATE FUNCTION move_task(task tasks, receiver bigint, given jsonb) RETURNS tasks LANGUAGE plpgsql AS $$
DECLARE
    new tasks := jsonb_populate_record(task, given);
BEGIN
    -- This comes first, while the task is the sender's, so that their pages, rings and other offers follow.
    UPDATE tasks SET list_id = NULL, revision = revision + 1 WHERE id = task.id;
    DELETE FROM alarms WHERE task_id = task.id;
    new.number := take_numbers(receiver, 1) + 1;
    UPDATE tasks
    SET (assignee_id, created_by, number, date, time, timezone, left_by, updated_at) = (
        receiver, task.assignee_id, new.number, new.date, new.time, new.timezone, NULL, now()
    )
    WHERE id = task.id
    RETURNING * INTO new;
    IF new.time IS NOT NULL OR new.repeat IS NOT NULL THEN
        INSERT INTO alarms (task_id, person_id, day, ring_time, rang_on, rang_time)
        VALUES (
            new.id, receiver, (given ->> 'rings_on')::date, (given ->> 'ring_time')::time,
            (given ->> 'rang_on')::date, (given ->> 'rang_time')::time
        );
    END IF;
    -- Whoever has it back waits for it no longer, and whoever gives it again waits afresh.
    DELETE FROM hand_overs WHERE task_id = task.id AND sender_id IN (receiver, task.assignee_id);
    RETURN new;
END $$;

-- Makes a `take` write, which gives the receiver of a hand-over the todo that they have accepted.
CREATE FUNCTION take_task(approval record, given jsonb, OUT verdict text, OUT new tasks) LANGUAGE plpgsql AS $$
DECLARE
    request requests := accepted_request(approval.proposal_id);
    offered jsonb := request.target -> 'todo';
    added record;
BEGIN
    IF request.kind IS DISTINCT FROM 'hand_over' OR offered IS DISTINCT FROM approval.payload #> '{target,todo}'
        OR given ->> 'list' IS NOT NULL
        OR NOT is_as_offered(offered, jsonb_populate_record(NULL::tasks, given), approval.payload ->> 'timezone') THEN
        verdict := 'not_approved';
        RETURN;
    END IF;
    IF offered ->> 'id' = '' THEN
        added := add_task(approval, 0, given);
        verdict := added.verdict;
        IF verdict <> 'finished' THEN
            RETURN;
        END IF;
        UPDATE tasks SET created_by = request.sender_id WHERE id = (added.new).id RETURNING * INTO new;
    ELSE
        SELECT * INTO new FROM tasks WHERE id = (offered ->> 'id')::uuid FOR UPDATE;
        IF (new.assignee_id, new.revision) IS DISTINCT FROM (request.sender_id, (offered ->> 'revision')::int)
            OR has_moved_on(new, request.proposal_id) THEN
            verdict := 'conflict';
            RETURN;
        END IF;
        new := move_task(new, approval.person_id, given);
        verdict := 'finished';
    END IF;
    PERFORM note_hand_over(new);
END $$;
