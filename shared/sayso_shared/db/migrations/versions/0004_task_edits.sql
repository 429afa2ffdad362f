-- How tasks and lists are written, now that a list may have members. A service can write them only through
-- `write_tasks`, at the end of this file.

-- When each of those who have yet to join a list was asked to.
CREATE FUNCTION find_invitation_times(list uuid) RETURNS timestamptz[] LANGUAGE plpgsql STRICT AS $$
BEGIN
    RETURN ARRAY(
        SELECT created_at FROM list_invitations
        WHERE sender_id = (SELECT person_id FROM lists WHERE id = list) AND list_id = list::text
    );
END $$;

-- Whether a list has readers besides its creator. They are its members, and whoever has been asked to join it.
CREATE FUNCTION has_readers(list uuid) RETURNS boolean LANGUAGE plpgsql STRICT AS $$
BEGIN
    RETURN EXISTS (SELECT FROM list_members WHERE list_id = list) OR find_invitation_times(list) <> '{}';
END $$;

-- Whether a list's key has come to mean another list to this person since their preview, or none, through sharing.
-- Otherwise a private todo could land on a list that was joined meanwhile, or on a shared one that took the name.
CREATE FUNCTION has_changed_meaning(approval record, list_key text) RETURNS boolean LANGUAGE plpgsql STRICT AS $$
DECLARE
    shown_at timestamptz := (SELECT created_at FROM proposals WHERE id = approval.proposal_id);
    list uuid := find_list(approval.person_id, list_key);
BEGIN
    RETURN EXISTS (SELECT FROM list_members WHERE list_id = list AND named_at > shown_at)
        OR shown_at < ANY (find_invitation_times(list))
        OR EXISTS (
            SELECT FROM deletions
            WHERE person_id = approval.person_id AND created_at > shown_at AND was ? 'lost_key'
                AND was ->> 'lost_key' = list_key
        );
END $$;

-- Whether somebody has joined a list, or been asked to, since the preview or the button was shown. Otherwise an old Undo
-- could show them the very thing that was taken off the list before it was shared.
CREATE FUNCTION has_new_reader(approval record, list uuid) RETURNS boolean LANGUAGE plpgsql STRICT AS $$
DECLARE
    shown_at timestamptz := (SELECT created_at FROM proposals WHERE id = approval.proposal_id);
BEGIN
    RETURN EXISTS (SELECT FROM list_members WHERE list_id = list AND created_at > shown_at)
        OR shown_at < ANY (find_invitation_times(list));
END $$;

-- Whether an installed plugin would show something on a list to people of whom its preview said nothing.
-- The previews of built-in actions always name them.
CREATE FUNCTION has_unnamed_readers(approval record, list uuid) RETURNS boolean LANGUAGE plpgsql STRICT AS $$
BEGIN
    RETURN is_unannounced(approval, list) AND has_readers(list);
END $$;

-- Whether the proposal is an installed plugin's, and its preview did not say who sees this list.
CREATE FUNCTION is_unannounced(approval record, list uuid) RETURNS boolean LANGUAGE plpgsql STRICT AS $$
BEGIN
    RETURN EXISTS (SELECT FROM installed_plugins WHERE id = approval.payload #>> '{terms,plugin}')
        AND (approval.payload -> 'announced_lists' ? list::text) IS NOT TRUE;
END $$;

-- Whether a repeat has been ticked or reopened since this proposal was shown, which its revision does not tell.
-- A time that is still to come was set by a wrong clock, and says nothing.
CREATE FUNCTION has_moved_on(task tasks, proposed uuid) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN recurs(task) AND task.updated_at <= clock_timestamp()
        AND task.updated_at > (SELECT created_at FROM proposals WHERE id = proposed);
END $$;

-- The id of the list that a person knows by this key, or null if there is none.
CREATE FUNCTION find_list(person bigint, list_key text) RETURNS uuid LANGUAGE plpgsql STRICT AS $$
BEGIN
    RETURN (SELECT id FROM visible_lists WHERE (person_id, key) = (person, list_key));
END $$;

-- The id of the list that a person knows by this key, which may be somebody else's. It is made if there is none.
CREATE FUNCTION choose_list(person bigint, list_name text, list_key text) RETURNS uuid LANGUAGE plpgsql STRICT AS $$
BEGIN
    RETURN coalesce(find_list(person, list_key), find_or_make_list(person, list_name, list_key));
END $$;

-- Adds a task. Its id is the attempt's, with its position among the attempt's new tasks worked into the last byte.
-- An earlier try may have stored it. The verdict is "collision" if a different task has that id.
CREATE OR REPLACE FUNCTION add_task(approval record, place int, task jsonb, OUT verdict text, OUT new tasks)
LANGUAGE plpgsql AS $$
DECLARE
    attempt bytea := uuid_send(approval.attempt_id);
BEGIN
    SELECT description, date, timezone, time, repeat, note, important, later_times, skipped, moved
    INTO new.description, new.date, new.timezone, new.time, new.repeat, new.note, new.important,
        new.later_times, new.skipped, new.moved
    FROM jsonb_populate_record(NULL::tasks, task);
    verdict := CASE
        WHEN NOT approval.permissions && '{todo:create:self,reminder:create:self}' THEN 'not_allowed'
        WHEN NOT covers_new_task(approval.payload, place, new, task ->> 'list') THEN 'not_approved'
        WHEN (new.time IS NULL AND new.repeat IS NULL) OR 'reminder:create:self' = ANY (approval.permissions)
            THEN 'finished'
        ELSE 'not_allowed'
    END;
    IF verdict <> 'finished' THEN
        RETURN;
    ELSIF task ->> 'list' IS NOT NULL AND has_changed_meaning(approval, task ->> 'list_key') THEN
        verdict := 'list_changed';
        RETURN;
    ELSIF has_unnamed_readers(approval, find_list(approval.person_id, task ->> 'list_key')) THEN
        verdict := 'not_announced';
        RETURN;
    END IF;

    new.id := encode(set_byte(attempt, 15, get_byte(attempt, 15) # place), 'hex');
    INSERT INTO tasks (
        id, attempt_id, proposal_id, proposal_version, payload_hash, assignee_id, created_by,
        description, date, timezone, time, repeat, note, important, later_times, skipped, moved, list_id
    )
    VALUES (
        new.id, approval.attempt_id, approval.proposal_id, approval.version, approval.payload_hash, approval.person_id,
        approval.person_id, new.description, new.date, new.timezone, new.time, new.repeat, new.note, new.important,
        new.later_times, new.skipped, new.moved, choose_list(approval.person_id, task ->> 'list', task ->> 'list_key')
    )
    ON CONFLICT (id) DO NOTHING
    RETURNING number INTO new.number;
    IF NOT FOUND THEN
        SELECT number INTO new.number FROM tasks
        WHERE id = new.id AND (attempt_id, description, date, assignee_id, payload_hash) IS NOT DISTINCT FROM
            (approval.attempt_id, new.description, new.date, approval.person_id, approval.payload_hash);
        IF NOT FOUND THEN
            verdict := 'collision';
            RETURN;
        END IF;
    END IF;
    IF new.time IS NOT NULL OR new.repeat IS NOT NULL THEN
        INSERT INTO alarms (task_id, person_id, day, ring_time)
        VALUES (new.id, approval.person_id, (task ->> 'rings_on')::date, (task ->> 'ring_time')::time)
        ON CONFLICT DO NOTHING;
    END IF;
END $$;

-- Deletes a task, and keeps it with its alarm, its list and its numbers, for this person to restore.
DROP FUNCTION delete_task;
CREATE FUNCTION delete_task(task tasks, person bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO deletions (id, person_id, was)
    VALUES (task.id, person, jsonb_build_object(
        'task', task,
        'alarm', (SELECT alarms FROM alarms WHERE task_id = task.id FOR UPDATE),
        'list', (SELECT lists FROM lists WHERE id = task.list_id),
        'numbers', (SELECT jsonb_object_agg(person_id, number) FROM member_numbers WHERE task_id = task.id)
    ))
    ON CONFLICT (id) DO UPDATE SET (person_id, was, created_at) = (excluded.person_id, excluded.was, now());
    DELETE FROM tasks WHERE id = task.id;
END $$;

-- Brings a deleted task back as it was, and its list too if that has gone since.
-- That needs the permission to create such a task, or Undo would be a way round it.
CREATE OR REPLACE FUNCTION restore_task(approval record, targets jsonb, edit jsonb) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    kept jsonb := (SELECT was FROM deletions WHERE id = (edit ->> 'id')::uuid AND person_id = approval.person_id);
    task tasks := jsonb_populate_record(NULL::tasks, kept -> 'task');
    alarm alarms := jsonb_populate_record(NULL::alarms, nullif(kept -> 'alarm', 'null'));
    creator bigint := kept #>> '{list,person_id}';
    on_list bigint[] := ARRAY(SELECT person_id FROM visible_lists WHERE id = task.list_id);
    permission text := CASE
        WHEN task.time IS NULL AND task.repeat IS NULL THEN 'todo:create:self' ELSE 'reminder:create:self'
    END;
BEGIN
    IF task.revision IS DISTINCT FROM (edit ->> 'revision')::int
        OR EXISTS (SELECT FROM tasks WHERE id = task.id)  -- An import may have brought it back.
        OR EXISTS (SELECT FROM tasks WHERE (assignee_id, number) = (task.assignee_id, task.number)) THEN
        RETURN 'conflict';
    ELSIF creator <> approval.person_id AND approval.person_id <> ALL (on_list) THEN
        RETURN 'conflict';  -- They are no longer on its list.
    ELSIF NOT covers_edit(approval.payload, targets, edit, task, task) THEN
        RETURN 'not_approved';
    ELSIF NOT may_also(approval.person_id, approval.permissions, permission) THEN
        RETURN 'not_allowed';
    ELSIF has_new_reader(approval, task.list_id) THEN
        RETURN 'list_changed';
    ELSIF has_unnamed_readers(
        approval, CASE WHEN on_list = '{}' THEN find_list(approval.person_id, kept #>> '{list,key}') ELSE task.list_id END
    ) THEN
        RETURN 'not_announced';
    END IF;
    IF on_list = '{}' THEN
        task.list_id := find_or_make_list(approval.person_id, kept #>> '{list,name}', kept #>> '{list,key}');
        IF has_readers(task.list_id) THEN
            RETURN 'list_changed';  -- A shared list has taken the name, and its readers never saw this task.
        END IF;
    END IF;
    IF task.assignee_id <> ALL (on_list || approval.person_id) THEN  -- Whoever added it has left, as in `leave_list`.
        task.left_by := task.assignee_id;
        task.assignee_id := creator;
        task.created_by := creator;
        task.number := kept -> 'numbers' ->> creator::text;
        alarm.person_id := creator;
    END IF;
    INSERT INTO tasks VALUES (task.*);
    UPDATE member_numbers SET number = coalesce((kept -> 'numbers' ->> person_id::text)::int, number) WHERE task_id = task.id;
    IF alarm.task_id IS NOT NULL THEN
        alarm.due_at := now();  -- A ring that fell while it was gone comes late.
        INSERT INTO alarms VALUES (alarm.*);
    END IF;
    DELETE FROM deletions WHERE id = task.id;
    RETURN 'finished';
END $$;

-- Whether somebody on a shared list may make this edit of an item that another person added. Only its adder snoozes
-- it or takes it off the list. Only the creator deletes several at once, since that would empty the list.
CREATE FUNCTION may_edit_for_another(approval record, targets jsonb, edit jsonb, task tasks) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    RETURN CASE edit ->> 'verb'
        WHEN 'snooze' THEN false
        WHEN 'delete' THEN approval.person_id = (SELECT person_id FROM lists WHERE id = task.list_id)
            OR (approval.payload #>> '{terms,plugin}' <> 'lists' AND (SELECT count(*) FROM jsonb_object_keys(targets)) = 1)
        ELSE NOT edit -> 'task' ? 'list'
    END;
END $$;

-- Changes, snoozes or deletes a task.
CREATE OR REPLACE FUNCTION edit_task(approval record, targets jsonb, edit jsonb) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    before tasks;
    after tasks;
    verb text := edit ->> 'verb';
    payload jsonb := approval.payload;
BEGIN
    SELECT * INTO before FROM tasks WHERE id = (edit ->> 'id')::uuid FOR UPDATE;
    IF NOT EXISTS (SELECT FROM visible_tasks WHERE (id, person_id) = (before.id, approval.person_id)) THEN
        RETURN 'conflict';
    ELSIF before.revision IS DISTINCT FROM (edit ->> 'revision')::int THEN
        RETURN CASE
            WHEN (before.status, edit #>> '{task,status}') = ('done', 'done') AND edit #>> '{task,finished_at}' IS NULL
                AND EXISTS (SELECT FROM member_numbers WHERE task_id = before.id) THEN 'already_done'
            ELSE 'conflict'
        END;
    END IF;
    -- A repeat's Done keeps the revision, so only its alarm tells that another member was first.
    IF verb = 'advance' AND EXISTS (SELECT FROM member_numbers WHERE task_id = before.id) AND (
        SELECT coalesce(occurrence(before, rang_on, rang_time), occurrence(before, day, ring_time))
        FROM alarms WHERE task_id = before.id FOR UPDATE
    ) > (edit ->> 'last_ring')::timestamp THEN
        RETURN 'already_done';
    END IF;
    -- Nor may the Undo of one Done take back those that other members have made since.
    IF verb = 'reschedule' AND has_moved_on(before, approval.proposal_id)
        AND EXISTS (SELECT FROM member_numbers WHERE task_id = before.id) THEN
        RETURN 'conflict';
    END IF;
    IF edit ->> 'rings_were' IS NOT NULL AND edit -> 'rings_were' <> (
        SELECT jsonb_build_array(occurrence(before, day, ring_time), occurrence(before, rang_on, rang_time))
        FROM alarms WHERE task_id = before.id FOR UPDATE
    ) THEN
        RETURN 'conflict';
    END IF;

    after := before;
    IF verb NOT IN ('delete', 'snooze') THEN
        SELECT description, date, time, repeat, timezone, status, revision, note, important, finished_at,
            later_times, skipped, moved
        INTO after.description, after.date, after.time, after.repeat, after.timezone, after.status, after.revision,
            after.note, after.important, after.finished_at, after.later_times, after.skipped, after.moved
        FROM jsonb_populate_record(before, edit -> 'task');
        after.finished_at := CASE
            WHEN after.status = before.status THEN before.finished_at
            WHEN after.status = 'done' THEN least(after.finished_at, now())  -- Only an Undo gives one.
        END;
        -- What recurs is read in its person's zone of the moment, so the zone in its row says nothing and can stay.
        IF after.revision = before.revision AND recurs(before) THEN
            after.timezone := before.timezone;
        END IF;
    END IF;
    -- A repeat rings on the clock of whoever added it, so that is the zone in which another member sets one.
    IF before.assignee_id <> approval.person_id AND recurs(after) AND after.time IS NOT NULL
        AND (after.time, after.later_times, after.repeat) IS DISTINCT FROM (before.time, before.later_times, before.repeat)
    THEN
        IF after.timezone <> (SELECT timezone FROM people WHERE id = before.assignee_id) THEN
            RETURN 'other_clock';
        END IF;
        payload := jsonb_set(payload, '{timezone}', to_jsonb(after.timezone));
    END IF;
    IF NOT covers_edit(payload, targets, edit, before, after) THEN
        RETURN 'not_approved';
    ELSIF num_nonnulls(after.time, after.later_times[1], after.repeat)
        > num_nonnulls(before.time, before.later_times[1], before.repeat)
        AND NOT may_also(approval.person_id, approval.permissions, 'reminder:create:self') THEN
        RETURN 'not_allowed';
    ELSIF before.assignee_id <> approval.person_id AND NOT may_edit_for_another(approval, targets, edit, before) THEN
        RETURN 'not_theirs';
    ELSIF has_changed_meaning(approval, CASE WHEN edit -> 'task' ? 'list' THEN edit #>> '{task,list_key}' END) THEN
        RETURN 'list_changed';
    ELSIF (after.description, after.note) IS DISTINCT FROM (before.description, before.note)
        AND NOT edit -> 'task' ? 'list' AND has_new_reader(approval, before.list_id) THEN
        RETURN 'list_changed';
    ELSIF has_unnamed_readers(approval, CASE
        WHEN edit -> 'task' ? 'list' THEN find_list(approval.person_id, edit #>> '{task,list_key}')
        WHEN (after.description, after.note) IS DISTINCT FROM (before.description, before.note) THEN before.list_id
    END) THEN
        RETURN 'not_announced';
    END IF;

    IF verb = 'delete' THEN
        PERFORM delete_task(before, approval.person_id);
    ELSIF verb = 'snooze' THEN
        UPDATE alarms
        SET snoozed_until = (edit ->> 'until')::timestamptz, snoozed_at = now(), again_at = NULL, due_at = now()
        WHERE task_id = before.id;
    ELSE
        IF edit -> 'task' ? 'list' THEN
            after.list_id := choose_list(approval.person_id, edit #>> '{task,list}', edit #>> '{task,list_key}');
        END IF;
        IF before.assignee_id = approval.person_id AND after.time IS NOT NULL
            AND (after.date, after.time) IS DISTINCT FROM (before.date, before.time) THEN
            after.left_by := NULL;  -- To set a time for what a leaver added is to take it over, so it rings again.
        END IF;
        UPDATE tasks
        SET (description, date, time, repeat, timezone, status, revision, list_id, note, important, finished_at) = (
                after.description, after.date, after.time, after.repeat, after.timezone, after.status, after.revision,
                after.list_id, after.note, after.important, after.finished_at
            ),
            (later_times, skipped, moved, left_by) = (after.later_times, after.skipped, after.moved, after.left_by),
            updated_at = now()
        WHERE id = before.id;
        IF verb <> 'save' THEN
            PERFORM edit_alarm(edit, before, after);
        END IF;
    END IF;
    RETURN 'finished';
END $$;

-- Notes that these keys no longer mean to a shared list's creator what they did, as `note_lost_name` does for a member.
CREATE FUNCTION note_creators_lost_names(list lists, keys text[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO deletions (id, person_id, was)
    SELECT gen_random_uuid(), list.person_id, jsonb_build_object('lost_key', key) FROM unnest(keys) AS key
    WHERE has_readers(list.id);
END $$;

-- Renames, deletes or restores a list, for its creator. A deleted list is kept with its members, and with the ids of
-- the finished tasks that were on it.
CREATE OR REPLACE FUNCTION edit_list(approval record, edit jsonb) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    list lists;
    kept jsonb;
    deleted_at timestamptz;
BEGIN
    IF NOT covers_list_edit(approval.payload, edit) THEN
        RETURN 'not_approved';
    END IF;
    IF edit ->> 'verb' = 'restore_list' THEN
        SELECT was, created_at INTO kept, deleted_at FROM deletions
        WHERE id = (edit ->> 'id')::uuid AND person_id = approval.person_id AND was ? 'task_ids';
        IF NOT FOUND THEN
            RETURN 'conflict';
        END IF;
        list := jsonb_populate_record(list, kept -> 'list');
        -- A list of that name may have been made since. The two become one, unless either is shared.
        IF EXISTS (
            SELECT FROM lists
            WHERE (person_id, key) = (list.person_id, list.key) AND (kept -> 'members' <> '[]' OR has_readers(id))
        ) THEN
            RETURN 'list_changed';
        ELSIF (kept -> 'members' <> '[]' AND is_unannounced(approval, list.id))
            OR has_unnamed_readers(approval, find_list(list.person_id, list.key)) THEN
            RETURN 'not_announced';
        END IF;
        DELETE FROM deletions WHERE id = list.id;
        INSERT INTO lists VALUES (list.*) ON CONFLICT DO NOTHING;
        list.id := find_or_make_list(list.person_id, list.name, list.key);
        PERFORM join_list(list.id, member::bigint) FROM jsonb_array_elements(kept -> 'members') AS member;
        -- They are not new to the rest of this Undo, which brings the items back. `make_writes` sets this right after it.
        UPDATE list_members SET (created_at, named_at) = (deleted_at, deleted_at) WHERE list_id = list.id;
        PERFORM tell_person(person_id, edit -> 'notice') FROM list_members WHERE list_id = list.id;
        UPDATE tasks SET list_id = list.id
        WHERE id = ANY (ARRAY(SELECT jsonb_array_elements_text(kept -> 'task_ids')::uuid)) AND list_id IS NULL
            -- What anybody has changed in private since then stays private.
            AND (updated_at <= deleted_at OR (assignee_id = list.person_id AND kept -> 'members' = '[]'));
        RETURN 'finished';
    END IF;

    SELECT * INTO list FROM lists WHERE id = (edit ->> 'id')::uuid;
    IF (list.person_id, list.name) IS DISTINCT FROM (approval.person_id, edit ->> 'old_name') THEN
        RETURN 'conflict';
    ELSIF edit ->> 'verb' = 'rename_list' THEN
        IF EXISTS (SELECT FROM visible_lists WHERE (person_id, key) = (list.person_id, edit ->> 'key') AND id <> list.id) THEN
            RETURN 'conflict';
        ELSIF has_new_reader(approval, list.id) THEN
            RETURN 'list_changed';
        ELSIF has_unnamed_readers(approval, list.id) THEN
            RETURN 'not_announced';
        END IF;
        PERFORM note_creators_lost_names(list, ARRAY[list.key, edit ->> 'key']);
        UPDATE lists SET (name, key) = (edit ->> 'name', edit ->> 'key') WHERE id = list.id;
    ELSIF EXISTS (SELECT FROM tasks WHERE list_id = list.id AND status = 'todo') THEN
        RETURN 'conflict';
    ELSE
        PERFORM note_creators_lost_names(list, ARRAY[list.key]);
        PERFORM tell_person(person_id, edit -> 'notice') FROM list_members WHERE list_id = list.id;
        WITH freed AS (UPDATE tasks SET list_id = NULL WHERE list_id = list.id RETURNING id),
        parted AS (DELETE FROM list_members WHERE list_id = list.id RETURNING person_id)
        INSERT INTO deletions (id, person_id, was)
        VALUES (list.id, list.person_id, jsonb_build_object(
            'list', list, 'task_ids', ARRAY(SELECT id FROM freed), 'members', ARRAY(SELECT person_id FROM parted)
        ));
        DELETE FROM lists WHERE id = list.id;
    END IF;
    RETURN 'finished';
END $$;

-- Makes the writes in order, and stops at the first that is refused. A refused write has itself written nothing.
-- In `replies`, a # before a new task's id becomes its short number, which nobody can know beforehand.
CREATE OR REPLACE FUNCTION make_writes(approval record, writes jsonb, OUT verdict text, INOUT replies text)
LANGUAGE plpgsql AS $$
DECLARE
    write jsonb;
    targets jsonb;
    added record;
    place int := 0;
    restored uuid[];
BEGIN
    FOR step IN 0 .. jsonb_array_length(writes) - 1 LOOP
        write := writes -> step;
        IF write ->> 'verb' = 'add' THEN
            added := add_task(approval, place, write -> 'task');
            verdict := added.verdict;
            replies := replace(replies, '#' || (added.new).id, '#' || (added.new).number);
            place := place + 1;
        ELSIF write ->> 'verb' = 'take' THEN
            added := take_task(approval, write -> 'task');
            verdict := added.verdict;
            replies := replace(replies, '#' || (added.new).id, '#' || (added.new).number);
        ELSIF write ->> 'verb' = 'ask' THEN
            verdict := make_ask(approval, write);
        ELSIF write ->> 'verb' = 'accept_list' THEN
            verdict := accept_list(approval, write);
        ELSIF write ->> 'verb' = 'remove_members' THEN
            verdict := remove_members(approval, write);
        ELSIF NOT 'todo:update:self' = ANY (approval.permissions) THEN
            verdict := 'not_allowed';
        ELSIF write ->> 'verb' IN ('rename_list', 'delete_list', 'restore_list') THEN
            verdict := edit_list(approval, write);
            IF write ->> 'verb' = 'restore_list' AND verdict = 'finished' THEN
                restored := restored || (write ->> 'id')::uuid;
            END IF;
        ELSE
            targets := coalesce(targets, index_targets(approval.payload));
            verdict := CASE write ->> 'verb'
                WHEN 'restore' THEN restore_task(approval, targets, write) ELSE edit_task(approval, targets, write)
            END;
        END IF;
        EXIT WHEN verdict <> 'finished';
    END LOOP;
    -- A preview that was shown while a list was gone has not named its members, so to that one they are new.
    IF restored IS NOT NULL THEN
        UPDATE list_members SET (created_at, named_at) = (now(), now()) WHERE list_id = ANY (restored);
    END IF;
    -- An Undo also takes back the lists that were made in the same transaction as its button, unless they are in use.
    IF verdict = 'finished'
        AND concat_ws('.', approval.payload #>> '{terms,plugin}', approval.payload #>> '{terms,action}')
            IN ('lists.propose_take_back', 'agenda.propose_undo') THEN
        DELETE FROM lists
        WHERE person_id = approval.person_id
            AND created_at = (SELECT created_at FROM proposals WHERE id = approval.proposal_id)
            AND NOT EXISTS (SELECT FROM tasks WHERE list_id = lists.id)
            AND NOT EXISTS (SELECT FROM list_members WHERE list_id = lists.id);
    END IF;
END $$;

-- The only way for a service to write tasks and lists. It makes all of an attempt's writes, if it has any, or none.
-- It returns `replies` with the new tasks' numbers, and a verdict: a refusal of `read_approval`, or
--   not_allowed   a write needs a permission that the proposal or its person lacks
--   not_approved  the payload does not cover a write
--   conflict      a task or list is not this person's, or is no longer as they saw it
--   already_done  another tick of a shared list's item came first
--   list_gone     a list to join or leave has been deleted
--   not_theirs    only whoever added an item, or its list's creator, may do that to it
--   other_clock   a repeat would ring in its adder's zone, which is not the one in the preview
--   list_changed  a list has new readers since the preview, or its name no longer means the list that it meant
--   not_announced an installed plugin's write would be seen by people whom its preview did not name
--   collision     a different task has a new one's id
--   finished      every write is made
CREATE OR REPLACE FUNCTION write_tasks(attempt_id uuid, generation bigint, writes jsonb, OUT verdict text, INOUT replies json)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    approval record;
    made record;
BEGIN
    IF writes IS NULL THEN
        verdict := 'finished';
        RETURN;
    END IF;
    approval := read_approval(attempt_id, generation);
    IF approval.refusal IS NOT NULL THEN
        verdict := approval.refusal;
        RETURN;
    END IF;
    IF jsonb_array_length(writes) > 1 OR writes @> '[{"verb": "add", "task": {"list": null}}]' IS NOT TRUE THEN
        -- One new task on no list needs only its person's lock, and takes that first by being numbered.
        PERFORM lock_writers(ARRAY[approval.person_id], writes);
    END IF;
    IF jsonb_array_length(writes) = 1 THEN  -- It has nothing to take back, and so is spared a subtransaction.
        made := make_writes(approval, writes, replies::text);
    ELSE
        BEGIN
            made := make_writes(approval, writes, replies::text);
            IF made.verdict <> 'finished' THEN
                RAISE SQLSTATE 'SY001';
            END IF;
        EXCEPTION WHEN SQLSTATE 'SY001' THEN
            NULL;  -- This attempt's writes are taken back, and those of the others in the statement stay.
        END;
    END IF;
    verdict := made.verdict;
    replies := made.replies;
END $$;
