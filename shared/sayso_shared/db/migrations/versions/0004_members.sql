-- A list may have members besides its creator. An item stays the task of whoever added it, and so rings only for them.
CREATE TABLE list_members (
    list_id uuid NOT NULL,
    person_id bigint NOT NULL,
    name text NOT NULL,
    key text NOT NULL,
    created_at timestamptz DEFAULT now() NOT NULL,
    named_at timestamptz DEFAULT now() NOT NULL,
    CONSTRAINT list_members_pkey PRIMARY KEY (list_id, person_id),
    CONSTRAINT list_members_unique_person_id_key UNIQUE (person_id, key),
    CONSTRAINT list_members_list_id_fkey FOREIGN KEY (list_id) REFERENCES lists (id),
    CONSTRAINT list_members_person_id_fkey FOREIGN KEY (person_id) REFERENCES people (id)
);

CREATE TABLE member_numbers (
    task_id uuid NOT NULL,
    person_id bigint NOT NULL,
    number integer NOT NULL,
    status text NOT NULL,
    CONSTRAINT member_numbers_pkey PRIMARY KEY (task_id, person_id),
    CONSTRAINT member_numbers_unique_person_id_number UNIQUE (person_id, number),
    CONSTRAINT member_numbers_task_id_fkey FOREIGN KEY (task_id) REFERENCES tasks (id) ON DELETE CASCADE,
    CONSTRAINT member_numbers_person_id_fkey FOREIGN KEY (person_id) REFERENCES people (id)
);
CREATE INDEX member_numbers_by_person_id_status ON member_numbers (person_id, status);

ALTER TABLE tasks ADD left_by bigint CONSTRAINT tasks_left_by_fkey REFERENCES people (id);

-- These two views are the one definition of what a person may see. A list has the name by which that person knows it,
-- and a task has their number for it.
CREATE VIEW visible_lists AS
SELECT person_id, id, name, key, person_id AS creator_id FROM lists
UNION ALL
SELECT member.person_id, member.list_id, member.name, member.key, (SELECT person_id FROM lists WHERE id = member.list_id)
FROM list_members AS member;

CREATE VIEW visible_tasks AS
SELECT assignee_id AS person_id, number, id, revision, description, date, time, repeat, status, assignee_id, created_by,
    left_by, timezone, list_id, note, important, finished_at, later_times, skipped, moved
FROM tasks
UNION ALL
SELECT person_id, theirs.number, task_id, revision, description, date, time, repeat, theirs.status, assignee_id,
    created_by, left_by, timezone, list_id, note, important, finished_at, later_times, skipped, moved
FROM member_numbers AS theirs
-- OFFSET makes Postgres start from the person's numbers. With a plain join it may start from everybody's tasks of a day.
CROSS JOIN LATERAL (SELECT * FROM tasks WHERE tasks.id = task_id OFFSET 0) AS tasks;

-- Whether the text can be cast to a uuid. Postgres 15 has no function that says so.
CREATE FUNCTION is_uuid(id text) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN id ~* '^([0-9a-f]{4}(-?[0-9a-f]{4}){7}|[{][0-9a-f]{4}(-?[0-9a-f]{4}){7}[}])$';

-- Locks the todos of these people and of everybody else whom these writes may concern, in the order of their ids.
-- That is whoever shares a list with them, and whoever has a task or a list that a write names by its `id`.
CREATE FUNCTION lock_writers(writers bigint[], writes jsonb) RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    ids uuid[] := ARRAY(
        SELECT id::uuid FROM jsonb_array_elements_text(jsonb_path_query_array(writes, '$[*].id')) AS id
        WHERE is_uuid(id)
    );
    their_lists uuid[];
    concerned bigint[];
    locked bigint[] := '{}';
BEGIN
    LOOP  -- Somebody may join a list while this waits for a lock.
        their_lists := ids || ARRAY(SELECT id FROM visible_lists WHERE person_id = ANY (writers));
        concerned := ARRAY(
            SELECT unnest(writers)
            UNION SELECT person_id FROM visible_lists WHERE id = ANY (their_lists)
            UNION SELECT assignee_id FROM tasks WHERE id = ANY (ids)
            UNION SELECT jsonb_path_query(was, '$.members[*]')::bigint FROM deletions WHERE id = ANY (ids)
            ORDER BY 1
        );
        EXIT WHEN concerned <@ locked;
        PERFORM lock_todos(person) FROM unnest(concerned) AS person;
        locked := locked || concerned;
    END LOOP;
    RETURN true;
END $$;

-- Takes this many of a person's short numbers, and returns the one before the first.
-- An import raises the counter only after it has stored its tasks, so their numbers count too.
CREATE FUNCTION take_numbers(person bigint, how_many int) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    highest int := coalesce((SELECT max(number) FROM tasks WHERE assignee_id = person), 0);
BEGIN
    INSERT INTO task_numbers VALUES (person, highest + how_many)
    ON CONFLICT (person_id) DO UPDATE SET last = greatest(task_numbers.last, highest) + how_many
    RETURNING last INTO highest;
    RETURN highest - how_many;
END $$;

-- Gives a task a number for each other person on its list, and takes it from everybody else.
CREATE FUNCTION number_for_members() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    others bigint[] := ARRAY(
        SELECT person_id FROM visible_lists WHERE id = NEW.list_id AND person_id <> NEW.assignee_id ORDER BY 1
    );
BEGIN
    IF TG_OP = 'UPDATE' THEN
        DELETE FROM member_numbers WHERE task_id = NEW.id AND person_id <> ALL (others);
        UPDATE member_numbers SET status = NEW.status WHERE task_id = NEW.id;
    END IF;
    IF others <> '{}' THEN
        INSERT INTO member_numbers
        SELECT NEW.id, person, take_numbers(person, 1) + 1, NEW.status FROM unnest(others) AS person
        WHERE person <> ALL (ARRAY(SELECT person_id FROM member_numbers WHERE task_id = NEW.id));
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER number_for_members_when_added AFTER INSERT ON tasks
FOR EACH ROW WHEN (NEW.list_id IS NOT NULL) EXECUTE FUNCTION number_for_members();
CREATE TRIGGER number_for_members_when_changed AFTER UPDATE OF list_id, assignee_id, status ON tasks
FOR EACH ROW WHEN (
    coalesce(OLD.list_id, NEW.list_id) IS NOT NULL
    AND (OLD.list_id, OLD.assignee_id, OLD.status) IS DISTINCT FROM (NEW.list_id, NEW.assignee_id, NEW.status)
) EXECUTE FUNCTION number_for_members();

-- What a member calls a list: its own name, or "Shopping (shared)" if they see another Shopping.
-- Only Python can work out a key, so a name is never cut. One that has no room for the addition gives way to "List".
CREATE FUNCTION name_for_member(list lists, person bigint, OUT name text, OUT key text) LANGUAGE plpgsql AS $$
DECLARE
    taken text[] := ARRAY(SELECT its.key FROM visible_lists AS its WHERE person_id = person AND id <> list.id);
    addition text;
    tries int := 0;
BEGIN
    name := list.name;
    key := list.key;
    WHILE key = ANY (taken) LOOP
        tries := tries + 1;
        addition := concat(' (shared', ' ' || nullif(tries, 1), ')');
        IF char_length(list.name || addition) > 60 THEN
            list.name := 'List';
            list.key := 'list';
        END IF;
        name := list.name || addition;
        key := list.key || addition;
    END LOOP;
END $$;

-- Names a list afresh for its members when it is renamed, and for whoever gets a list of their own by the same name.
CREATE FUNCTION rename_for_members() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    UPDATE list_members
    SET (name, key) = (
            SELECT fresh.* FROM lists, name_for_member(lists, list_members.person_id) AS fresh WHERE id = list_id
        ),
        named_at = now()
    WHERE (list_id, person_id) IN (
        SELECT list_id, person_id FROM list_members WHERE list_id = NEW.id
        UNION ALL SELECT list_id, person_id FROM list_members WHERE (person_id, key) = (NEW.person_id, NEW.key)
    );
    RETURN NULL;
END $$;

CREATE TRIGGER rename_for_members AFTER INSERT OR UPDATE OF name ON lists
FOR EACH ROW EXECUTE FUNCTION rename_for_members();

-- Notes that a name no longer means a shared list to this member. A preview from before must not make a new list of it.
CREATE FUNCTION note_lost_name() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    INSERT INTO deletions (id, person_id, was)
    VALUES (gen_random_uuid(), OLD.person_id, jsonb_build_object('lost_key', OLD.key));
    RETURN NULL;
END $$;

CREATE TRIGGER note_lost_name AFTER DELETE OR UPDATE OF key ON list_members
FOR EACH ROW EXECUTE FUNCTION note_lost_name();
CREATE INDEX deletions_of_a_name ON deletions (person_id, created_at) WHERE was ? 'lost_key';

-- Makes a person a member, with a number for each item. It returns false if the list has gone or they are on it.
CREATE FUNCTION join_list(list uuid, person bigint) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    last_number int;
BEGIN
    PERFORM lock_writers(ARRAY[person], jsonb_build_object('id', list));
    INSERT INTO list_members (list_id, person_id, name, key)
    SELECT id, person, theirs.name, theirs.key FROM lists, name_for_member(lists, person) AS theirs
    WHERE id = list AND person_id <> person
    ON CONFLICT (list_id, person_id) DO NOTHING;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    last_number := take_numbers(person, (SELECT count(*) FROM tasks WHERE list_id = list AND assignee_id <> person)::int);
    INSERT INTO member_numbers
    SELECT id, person, last_number + row_number() OVER (ORDER BY status = 'done', created_at, number), status
    FROM tasks
    WHERE list_id = list AND assignee_id <> person;
    RETURN true;
END $$;

-- Ends a membership, and returns false if there is none. What the person added stays on the list, as its creator's
-- tasks and under the creator's numbers. `left_by` says who added them, and keeps them from ringing.
CREATE FUNCTION leave_list(list uuid, person bigint) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    creator bigint := (SELECT person_id FROM lists WHERE id = list);
BEGIN
    PERFORM lock_writers(ARRAY[person], jsonb_build_object('id', list));
    DELETE FROM list_members WHERE (list_id, person_id) = (list, person);
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    DELETE FROM member_numbers WHERE person_id = person AND task_id = ANY (ARRAY(SELECT id FROM tasks WHERE list_id = list));
    WITH passed_on AS (
        UPDATE tasks
        SET (assignee_id, created_by, left_by) = (creator, creator, person),
            number = (SELECT number FROM member_numbers WHERE (task_id, person_id) = (tasks.id, creator)),
            revision = revision + (time IS NOT NULL)::int  -- That takes the buttons off their rings.
        WHERE list_id = list AND assignee_id = person
        RETURNING id
    )
    UPDATE alarms SET (person_id, snoozed_until, again_at, missed, due_at) = (creator, NULL, NULL, false, now())
    WHERE task_id = ANY (ARRAY(SELECT id FROM passed_on));
    RETURN true;
END $$;
