DROP FUNCTION edit_task(bigint, json), task_matches;

-- Whether an approved payload covers an edit, which would turn the task `before` into `after`.
-- The task must be in the payload's target, at this revision. Beyond that, an installed plugin is held only to the
-- operation that it declares, since its new values come from code that Postgres cannot run.
CREATE FUNCTION covers_edit(payload jsonb, verb text, before tasks, after tasks) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
DECLARE
    content jsonb := payload -> 'content';
    keeps_text_and_time boolean := (after.description, after.date, after.time, after.repeat)
        IS NOT DISTINCT FROM (before.description, before.date, before.time, before.repeat)
        AND after.timezone IN (before.timezone, payload #>> '{target,timezone}');
    -- A single reminder is changed as its person's clock shows it. Postgres may have other zone rules than Python.
    changes_zone boolean := before.time IS NOT NULL AND before.repeat IS NULL AND after.timezone <> before.timezone
        AND content ?| '{date,time,repeat}';
BEGIN
    RETURN coalesce(
        jsonb_path_exists(
            payload, '$.target.** ? (@.id == $id && @.revision == $revision)',
            jsonb_build_object('id', before.id, 'revision', before.revision)
        )
        AND verb IN ('save', 'advance', 'reschedule', 'snooze', 'delete')
        AND CASE payload #>> '{terms,operation}'
            WHEN 'delete' THEN verb = 'delete' WHEN 'update' THEN verb <> 'delete' ELSE true
        END
        -- Only a repeat's progress keeps the revision. Any other change must void the task's other proposals.
        AND (after.revision = before.revision + 1 OR after = before)
        AND CASE concat_ws('.', payload #>> '{terms,plugin}', payload #>> '{terms,action}')
            WHEN 'reminder.propose_snooze' THEN verb = 'snooze'
            WHEN 'agenda.propose_complete' THEN keeps_text_and_time
                AND (verb, after.status) IN (('reschedule', 'done'), ('advance', before.status))
            WHEN 'agenda.propose_reopen' THEN keeps_text_and_time
                AND (verb, after.status) = ('reschedule', 'todo')
            WHEN 'agenda.propose_change' THEN verb <> 'snooze' AND after.status = before.status
                AND after.description = coalesce(content ->> 'description', before.description)
                AND after.timezone IN (before.timezone, payload #>> '{target,timezone}', payload ->> 'timezone')
                AND CASE
                    WHEN content ? 'time' THEN after.time IS NOT DISTINCT FROM nullif(content ->> 'time', 'none')::time
                    WHEN changes_zone THEN after.time IS NOT NULL
                    ELSE after.time IS NOT DISTINCT FROM before.time
                END
                AND after.repeat IS NOT DISTINCT FROM CASE
                    WHEN after.time IS NOT NULL THEN nullif(coalesce(content ->> 'repeat', before.repeat), 'none')
                END
                AND CASE
                    -- The day then depends on a repeat's rule, which only Python reads.
                    WHEN coalesce(before.repeat, after.repeat) IS NOT NULL AND content ?| '{date,time,repeat}' THEN true
                    WHEN content ? 'date' THEN after.date = (content ->> 'date')::date
                    WHEN changes_zone THEN abs(after.date - before.date) <= 2
                    ELSE after.date = before.date
                END
            ELSE true
        END,
        false
    );
END $$;

-- Brings a task's alarm into line with an edit that has turned the task `before` into `after`.
CREATE FUNCTION edit_alarm(edit json, before tasks, after tasks) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    alarm alarms;
    next_ring date := edit ->> 'rings_on';
    last_ring date := edit ->> 'rang_on';
    is_done boolean := edit ->> 'verb' = 'advance' OR after.status = 'done';
BEGIN
    IF after.time IS NULL THEN
        DELETE FROM alarms WHERE task_id = before.id;
        RETURN;
    END IF;
    INSERT INTO alarms (task_id, person_id) VALUES (before.id, before.assignee_id) ON CONFLICT DO NOTHING;
    SELECT * INTO alarm FROM alarms WHERE task_id = before.id FOR UPDATE;

    IF edit ->> 'verb' = 'advance' AND alarm.rang_on > last_ring THEN
        NULL;  -- An old Done must not settle a later ring than its own.
    ELSIF is_done THEN
        IF alarm.snoozed_until IS NOT NULL THEN
            alarm.shelved_snooze := alarm.snoozed_until;
            alarm.shelved_for := coalesce(alarm.rang_on, alarm.day, before.date);
            alarm.snoozed_until := NULL;
        END IF;
    ELSIF before.status = 'done' OR after = before THEN
        -- Reopened, or a repeat's Done is undone. The snooze comes back with its day, unless its time has passed.
        IF alarm.shelved_for = coalesce(last_ring, next_ring, after.date) THEN
            IF alarm.shelved_snooze > now() THEN
                alarm.snoozed_until := coalesce(alarm.snoozed_until, alarm.shelved_snooze);
            END IF;
            alarm.shelved_snooze := NULL;
            alarm.shelved_for := NULL;
        END IF;
    ELSIF (last_ring = alarm.rang_on) IS NOT TRUE THEN
        alarm.snoozed_until := NULL;  -- A snooze lasts for as long as its ring stays due.
    END IF;

    IF edit ->> 'verb' = 'advance' THEN
        -- Nor may an old Done wind a repeat back.
        next_ring := CASE WHEN alarm.day IS NOT NULL THEN greatest(alarm.day, next_ring) END;
        last_ring := CASE WHEN alarm.rang_on > last_ring THEN alarm.rang_on END;
    END IF;
    UPDATE alarms
    SET (day, rang_on, snoozed_until, shelved_snooze, shelved_for, due_at)
        = (next_ring, last_ring, alarm.snoozed_until, alarm.shelved_snooze, alarm.shelved_for, now())
    WHERE task_id = before.id;
END $$;

-- What an attempt may write by, or else why it may write nothing:
--   lease_lost    the attempt is not executing under an unexpired lease of this generation
--   changed       its payload is not the one that was approved
--   not_allowed   its person may not have it carried out, or it was not proposed with any of these permissions
CREATE FUNCTION read_approval(
    attempt_id uuid, generation bigint, needs_one_of text[],
    OUT refusal text, OUT person_id bigint, OUT proposal_id uuid, OUT version int, OUT payload_hash text, OUT payload jsonb
) LANGUAGE plpgsql AS $$
BEGIN
    SELECT CASE
            WHEN proposal.state IS DISTINCT FROM 'claimed'
                OR attempt.payload_hash <> 'sha256:' || encode(sha256(convert_to(proposal.payload, 'UTF8')), 'hex')
                THEN 'changed'
            WHEN NOT needs_one_of && proposal.permissions
                OR (SELECT allowed FROM proposal_authority AS its WHERE its.proposal_id = proposal.id) IS NOT TRUE
                THEN 'not_allowed'
        END,
        attempt.person_id, proposal.id, proposal.version, attempt.payload_hash, proposal.payload::jsonb
    INTO refusal, person_id, proposal_id, version, payload_hash, payload
    FROM attempts AS attempt
    LEFT JOIN LATERAL (SELECT * FROM proposals WHERE id = attempt.proposal_id LIMIT 1) AS proposal ON true
    WHERE attempt.id = attempt_id AND attempt.state = 'executing'
        AND lease_generation = generation AND lease_owner IS NOT NULL AND due_at > now()
    FOR NO KEY UPDATE OF attempt;
    IF NOT FOUND THEN
        refusal := 'lease_lost';
    END IF;
END $$;

-- The only way for a service to add a task, which takes its attempt's id. It returns a refusal as above, or:
--   not_approved  a built-in action's payload has other values
--   collision     a different task has that id
--   finished      the task is stored, now or by an earlier try
CREATE FUNCTION add_task(attempt_id uuid, generation bigint, task json) RETURNS text
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    approval record := read_approval(attempt_id, generation, '{todo:create:self,reminder:create:self}');
    content jsonb := approval.payload -> 'content';
    new record;
BEGIN
    IF approval.refusal IS NOT NULL THEN
        RETURN approval.refusal;
    END IF;
    SELECT * INTO new
    FROM json_to_record(task) AS (description text, date date, timezone text, time time, repeat text, rings_on date);
    IF approval.payload #>> '{terms,plugin}' IN ('todo', 'reminder') AND (
        (new.description, new.time, new.repeat, new.timezone) IS NOT DISTINCT FROM
            (content ->> 'description', (content ->> 'time')::time, content ->> 'repeat', approval.payload ->> 'timezone')
        -- A repeat starts at its first ring, which only Python can work out.
        AND (new.repeat IS NOT NULL OR new.date = (content ->> 'date')::date)
    ) IS NOT TRUE THEN
        RETURN 'not_approved';
    END IF;

    INSERT INTO tasks (
        id, attempt_id, proposal_id, proposal_version, payload_hash, assignee_id, created_by,
        description, date, timezone, time, repeat
    )
    VALUES (
        attempt_id, attempt_id, approval.proposal_id, approval.version, approval.payload_hash, approval.person_id,
        approval.person_id, new.description, new.date, new.timezone, new.time, new.repeat
    )
    ON CONFLICT (id) DO NOTHING;
    IF NOT FOUND THEN
        PERFORM FROM tasks
        WHERE (id, tasks.attempt_id, description, date, assignee_id, payload_hash) = (
            add_task.attempt_id, add_task.attempt_id, new.description, new.date, approval.person_id, approval.payload_hash
        );
        IF NOT FOUND THEN
            RETURN 'collision';
        END IF;
    END IF;
    IF new.time IS NOT NULL THEN
        INSERT INTO alarms (task_id, person_id, day) VALUES (attempt_id, approval.person_id, new.rings_on)
        ON CONFLICT DO NOTHING;
    END IF;
    RETURN 'finished';
END $$;

-- The only way to change a task. It returns a refusal as above, or:
--   conflict      the task is not this person's, or is no longer as they saw it
--   not_approved  the payload does not cover this edit
--   finished      the edit is made
CREATE FUNCTION edit_task(attempt_id uuid, generation bigint, edit json) RETURNS text
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    approval record := read_approval(attempt_id, generation, '{todo:update:self}');
    before tasks;
    after tasks;
    verb text := edit ->> 'verb';
BEGIN
    IF approval.refusal IS NOT NULL THEN
        RETURN approval.refusal;
    END IF;

    SELECT * INTO before FROM tasks
    WHERE id = (edit ->> 'id')::uuid AND assignee_id = approval.person_id AND revision = (edit ->> 'revision')::int
    FOR UPDATE;
    IF NOT FOUND THEN
        RETURN 'conflict';
    END IF;
    IF edit ->> 'rings_were' IS NOT NULL AND (edit -> 'rings_were')::jsonb
        <> (SELECT jsonb_build_array(day, rang_on) FROM alarms WHERE task_id = before.id FOR UPDATE) THEN
        RETURN 'conflict';
    END IF;

    after := before;
    IF verb NOT IN ('delete', 'snooze') THEN
        SELECT description, date, time, repeat, timezone, status, revision
        INTO after.description, after.date, after.time, after.repeat, after.timezone, after.status, after.revision
        FROM json_populate_record(before, edit -> 'task');
        -- A repeat is read in its person's zone of the moment, so the zone in its row says nothing and can stay.
        IF after.revision = before.revision AND before.repeat IS NOT NULL THEN
            after.timezone := before.timezone;
        END IF;
    END IF;
    IF NOT covers_edit(approval.payload, verb, before, after) THEN
        RETURN 'not_approved';
    END IF;

    IF verb = 'delete' THEN
        DELETE FROM tasks WHERE id = before.id;
    ELSIF verb = 'snooze' THEN
        UPDATE alarms SET snoozed_until = (edit ->> 'until')::timestamptz, snoozed_at = now(), due_at = now()
        WHERE task_id = before.id;
    ELSE
        UPDATE tasks
        SET (description, date, time, repeat, timezone, status, revision, updated_at) = (
            after.description, after.date, after.time, after.repeat, after.timezone, after.status, after.revision, now()
        )
        WHERE id = before.id;
        IF verb <> 'save' THEN
            PERFORM edit_alarm(edit, before, after);
        END IF;
    END IF;
    RETURN 'finished';
END $$;
