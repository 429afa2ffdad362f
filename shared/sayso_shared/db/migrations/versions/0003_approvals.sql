-- What an approval covers. The functions that write tasks and lists ask these before they write.

-- What an attempt may write by, or else why it may write nothing:
--   lease_lost    the attempt is not executing under an unexpired lease of this generation
--   changed       its payload is not the one that was approved
--   not_allowed   its person may not have it carried out
CREATE FUNCTION read_approval(
    INOUT attempt_id uuid, generation bigint, OUT refusal text, OUT person_id bigint, OUT proposal_id uuid,
    OUT version int, OUT permissions text[], OUT payload_hash text, OUT payload jsonb
) LANGUAGE plpgsql AS $$
BEGIN
    SELECT CASE
            WHEN proposal.state IS DISTINCT FROM 'claimed'
                OR attempt.payload_hash <> 'sha256:' || encode(sha256(convert_to(proposal.payload, 'UTF8')), 'hex')
                THEN 'changed'
            WHEN (SELECT allowed FROM proposal_authority AS its WHERE its.proposal_id = proposal.id) IS NOT TRUE
                THEN 'not_allowed'
        END,
        attempt.person_id, proposal.id, proposal.version, proposal.permissions, attempt.payload_hash,
        proposal.payload::jsonb
    INTO refusal, person_id, proposal_id, version, permissions, payload_hash, payload
    FROM attempts AS attempt
    LEFT JOIN LATERAL (SELECT * FROM proposals WHERE id = attempt.proposal_id LIMIT 1) AS proposal ON true
    WHERE attempt.id = attempt_id AND attempt.state = 'executing'
        AND lease_generation = generation AND lease_owner IS NOT NULL AND due_at > now()
    FOR NO KEY UPDATE OF attempt;
    IF NOT FOUND THEN
        refusal := 'lease_lost';
    END IF;
END $$;

CREATE FUNCTION has_permission(person bigint, permission text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT NOT permission = ANY (revoked) FROM people WHERE id = person);
END $$;

-- Whether a list's name is the approved one, which may stand in quotes.
CREATE FUNCTION is_approved_name(name text, approved text) RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN btrim(name, '"“” ') IS NOT DISTINCT FROM btrim(approved, '"“” ');
END $$;

-- Whether a task's times of day are exactly the first one and the later ones, in whatever order they were approved.
CREATE FUNCTION has_times(task tasks, first time, later jsonb) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
DECLARE
    stored time[] := array_remove(task.time || task.later_times, NULL);
    approved time[] := array_remove(first || translate(coalesce(later, '[]')::text, '[]', '{}')::time[], NULL);
BEGIN
    RETURN stored @> approved AND stored <@ approved;
END $$;

-- Whether a rule is the one that was approved, or that one respelt so that a short month takes its last day.
-- The days that such a rule names may come from its first day, which only Python works out.
CREATE FUNCTION is_approved_repeat(stored text, approved text) RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN stored IS NOT DISTINCT FROM approved OR (
        stored ~ ';BYMONTHDAY=[-0-9,]+;BYSETPOS='
        AND regexp_replace(stored, ';BY(MONTH|MONTHDAY|SETPOS)=[^;]*', '', 'g')
            = regexp_replace(approved, ';BY(MONTH|MONTHDAY)=[^;]*', '', 'g')
    ) IS TRUE;
END $$;

CREATE FUNCTION recurs(task tasks) RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN task.repeat IS NOT NULL OR task.later_times <> '{}';
END $$;

-- The todos in a payload's target, under "id revision". For an Undo, each is also there as it was, under its id alone.
CREATE FUNCTION index_targets(payload jsonb) RETURNS jsonb LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN (
        SELECT coalesce(jsonb_object_agg(key, todo), '{}')
        FROM (
            SELECT concat(todo ->> 'id', ' ', todo ->> 'revision'), todo
            FROM jsonb_path_query(payload, 'strict $.target.** ? (exists(@.id) && exists(@.revision))') AS todo
            UNION ALL
            SELECT concat(todo ->> 'id'), todo FROM jsonb_path_query(payload, '$.target.were[*]') AS todo
        ) AS targets (key, todo)
    );
END $$;

-- Whether an approved payload covers a new task, which is the one at this position among those that it adds.
-- An installed plugin's values come from code that Postgres cannot run.
CREATE FUNCTION covers_new_task(payload jsonb, place int, new tasks, list_name text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
DECLARE
    content jsonb := payload -> 'content';
    item jsonb := coalesce(content -> 'items', jsonb_build_array(content)) -> place;
BEGIN
    RETURN payload #>> '{terms,plugin}' NOT IN ('todo', 'reminder', 'lists') OR coalesce(
        (new.description, new.note, new.important, new.timezone) IS NOT DISTINCT FROM (
            item ->> 'description', item ->> 'note', coalesce((item ->> 'important')::boolean, false),
            payload ->> 'timezone'
        )
        AND has_times(new, (item ->> 'time')::time, nullif(item -> 'later_times', 'null'))
        AND is_approved_repeat(new.repeat, item ->> 'repeat') AND new.skipped || new.moved = '{}'
        AND is_approved_name(list_name, coalesce(item ->> 'list', content ->> 'list'))
        -- A repeat starts at its first ring, which only Python can work out.
        AND (new.repeat IS NOT NULL OR new.date IS NOT DISTINCT FROM (item ->> 'date')::date),
        false
    );
END $$;

-- Whether the input of `agenda.propose_change` turns the task `before` into `after`, apart from its list.
-- A field that is null takes its value off, and one that is absent keeps it.
CREATE FUNCTION is_approved_change(content jsonb, before tasks, after tasks) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
DECLARE
    later_times jsonb := nullif(content -> 'later_times', 'null');
    reschedules boolean := content ?| '{date,time,later_times,repeat}';
    keeps_times boolean := (after.time, after.later_times) IS NOT DISTINCT FROM (before.time, before.later_times);
    -- A single reminder is changed as its person's clock shows it. Postgres may have other zone rules than Python.
    changes_zone boolean := before.time IS NOT NULL AND NOT recurs(before) AND after.timezone <> before.timezone
        AND reschedules;
BEGIN
    RETURN after.status = before.status
        AND after.description = coalesce(content ->> 'description', before.description)
        AND after.important = coalesce((content ->> 'important')::boolean, before.important)
        AND after.note IS NOT DISTINCT FROM
            CASE WHEN content ? 'note' THEN content ->> 'note' ELSE before.note END
        AND CASE
            WHEN content -> 'date' = 'null' THEN after.date IS NULL  -- A constraint then asks for no time or repeat.
            WHEN content ? 'time' THEN has_times(after, (content ->> 'time')::time, later_times)
                -- Among several todos, only a repeat's due occurrence goes to the new day and time.
                OR (keeps_times AND before.repeat IS NOT NULL AND content ? 'date' AND after.skipped || after.moved <> '{}')
            -- The first time is then the one that its person sees, or the one to which its last ring was moved.
            WHEN changes_zone OR (content -> 'repeat' = 'null' AND before.moved <> '{}')
                THEN (after.time IS NULL) = (before.time IS NULL)
            WHEN content ? 'later_times' THEN has_times(after, before.time, later_times)
            ELSE keeps_times
        END
        AND is_approved_repeat(after.repeat, CASE
            WHEN content ? 'repeat' THEN content ->> 'repeat'
            WHEN content -> 'date' = 'null' THEN NULL
            ELSE before.repeat
        END)
        AND (reschedules OR (after.skipped, after.moved) = (before.skipped, before.moved))
        AND CASE
            -- The day then depends on a repeat's rule or its moved rings, which only Python reads.
            WHEN reschedules AND (coalesce(before.repeat, after.repeat) IS NOT NULL OR before.moved <> '{}') THEN true
            WHEN content ? 'date' THEN after.date IS NOT DISTINCT FROM (content ->> 'date')::date
            WHEN changes_zone THEN abs(after.date - before.date) <= 2
            ELSE after.date IS NOT DISTINCT FROM before.date
        END;
END $$;

-- Whether an approved payload covers an edit, which would turn the task `before` into `after`.
-- The task must be among the payload's targets, at this revision. Beyond that, an installed plugin is held only to the
-- operation that it declares.
CREATE FUNCTION covers_edit(payload jsonb, targets jsonb, edit jsonb, before tasks, after tasks) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
DECLARE
    verb text := edit ->> 'verb';
    seen jsonb := targets -> concat(before.id, ' ', before.revision);
    was jsonb := targets -> before.id::text;
    keeps_list boolean := (edit -> 'task' ? 'list') IS NOT TRUE;
    keeps_words boolean := keeps_list AND (after.description, after.note, after.important)
        IS NOT DISTINCT FROM (before.description, before.note, before.important);
    keeps_rule boolean := keeps_words AND after.timezone IN (before.timezone, seen ->> 'timezone')
        AND (after.date, after.time, after.later_times, after.repeat)
            IS NOT DISTINCT FROM (before.date, before.time, before.later_times, before.repeat);
    keeps_values boolean := keeps_rule AND (after.skipped, after.moved) = (before.skipped, before.moved);
    reschedules boolean := verb = 'reschedule' AND after.status = before.status;
    saves boolean := verb IN ('save', 'advance', 'reschedule');
BEGIN
    RETURN coalesce(
        seen IS NOT NULL
        AND (saves OR verb IN ('snooze', 'delete', 'restore'))
        AND CASE payload #>> '{terms,operation}'
            WHEN 'delete' THEN verb = 'delete' WHEN 'update' THEN verb <> 'delete' ELSE true
        END
        -- Only a repeat's progress keeps the revision. Any other change must void the task's other proposals.
        AND (after.revision = before.revision + 1 OR (after = before AND keeps_list))
        AND CASE concat_ws('.', payload #>> '{terms,plugin}', payload #>> '{terms,action}')
            WHEN 'reminder.propose_snooze' THEN verb = 'snooze'
            -- Which ring is meant depends on a repeat's rule, which only Python reads.
            WHEN 'reminder.propose_skip' THEN reschedules AND keeps_rule AND after.moved <@ before.moved
            WHEN 'reminder.propose_move_ring' THEN reschedules AND CASE
                WHEN recurs(before) THEN keeps_rule
                ELSE keeps_words AND NOT recurs(after) AND (after.time IS NULL) = (before.time IS NULL)
                    AND (after.date <> (payload #>> '{content,to_date}')::date) IS NOT TRUE
                    AND (after.time <> (payload #>> '{content,to_time}')::time) IS NOT TRUE
            END
            WHEN 'agenda.propose_restore' THEN verb = 'restore'
            WHEN 'agenda.propose_complete' THEN keeps_values
                AND (verb, after.status) IN (('reschedule', 'done'), ('advance', before.status))
            WHEN 'agenda.propose_reopen' THEN keeps_values AND (verb, after.status) = ('reschedule', 'todo')
            WHEN 'agenda.propose_change' THEN saves AND is_approved_change(payload -> 'content', before, after)
                AND after.timezone IN (before.timezone, seen ->> 'timezone', payload ->> 'timezone')
                AND (keeps_list OR (
                    payload -> 'content' ? 'list'
                    AND is_approved_name(edit #>> '{task,list}', payload #>> '{content,list}')
                ))
            WHEN 'agenda.propose_undo' THEN saves AND (keeps_list OR edit #> '{task,list}' = was -> 'list')
                AND after.timezone IN (before.timezone, was ->> 'timezone')
                AND (after.status = 'done') = (was ->> 'done')::boolean
                AND was @> jsonb_build_object(
                    'description', after.description, 'date', after.date, 'time', after.time, 'repeat', after.repeat,
                    'note', after.note, 'important', after.important
                )
                AND (was -> 'later_times', was -> 'skipped', was -> 'moved')
                    = (to_jsonb(after.later_times), to_jsonb(after.skipped), to_jsonb(after.moved))
            ELSE payload #>> '{terms,plugin}' <> 'lists' OR verb IN ('delete', 'restore')
        END,
        false
    );
END $$;

-- Whether an approved payload covers an edit of a list, which must be in its target.
CREATE FUNCTION covers_list_edit(payload jsonb, edit jsonb) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
DECLARE
    verb text := edit ->> 'verb';
BEGIN
    RETURN coalesce(
        jsonb_path_exists(payload, '$.target.** ? (@.id == $id && @.name == $old_name)', edit)
        AND CASE payload #>> '{terms,operation}'
            WHEN 'delete' THEN verb = 'delete_list' WHEN 'update' THEN verb <> 'delete_list' ELSE true
        END
        AND CASE
            WHEN payload #>> '{terms,plugin}' <> 'lists' THEN true
            WHEN verb = 'rename_list' THEN is_approved_name(edit ->> 'name', payload #>> '{content,name}')
            ELSE payload #>> '{terms,action}' NOT IN ('propose_rename', 'propose_empty')
        END,
        false
    );
END $$;
