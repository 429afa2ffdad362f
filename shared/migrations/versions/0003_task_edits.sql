DROP FUNCTION edit_task(bigint, json);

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
                AND after.time IS NOT DISTINCT FROM nullif(coalesce(content ->> 'time', before.time::text), 'none')::time
                AND after.repeat IS NOT DISTINCT FROM CASE
                    WHEN after.time IS NOT NULL THEN nullif(coalesce(content ->> 'repeat', before.repeat), 'none')
                END
                AND CASE
                    -- The day then depends on a repeat's rule, which only Python reads.
                    WHEN coalesce(before.repeat, after.repeat) IS NOT NULL AND content ?| '{date,time,repeat}' THEN true
                    ELSE after.date = coalesce((content ->> 'date')::date, before.date)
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

-- The only way to change a task. It takes the executor's word for nothing that it can look up, and returns a verdict:
--   lease_lost    the attempt is not executing under an unexpired lease of this generation
--   not_allowed   its person may not have it carried out, or it was not proposed with the right to change todos
--   changed       its payload is not the one that was approved
--   conflict      the task is not this person's, or is no longer as they saw it
--   not_approved  the payload does not cover this edit
--   finished      the edit is made
CREATE FUNCTION edit_task(attempt_id uuid, generation bigint, edit json) RETURNS text
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    attempt attempts;
    proposal proposals;
    before tasks;
    after tasks;
    verb text := edit ->> 'verb';
BEGIN
    SELECT * INTO attempt FROM attempts
    WHERE id = edit_task.attempt_id AND state = 'executing'
        AND lease_generation = generation AND lease_owner IS NOT NULL AND due_at > now()
    FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN 'lease_lost';
    END IF;
    SELECT * INTO proposal FROM proposals
    WHERE id = attempt.proposal_id AND state = 'claimed'
        AND attempt.payload_hash = 'sha256:' || encode(sha256(convert_to(payload, 'UTF8')), 'hex');
    IF NOT FOUND THEN
        RETURN 'changed';
    END IF;
    IF NOT 'todo:update:self' = ANY (proposal.permissions)
        OR (SELECT allowed FROM proposal_authority WHERE proposal_id = proposal.id) IS NOT TRUE THEN
        RETURN 'not_allowed';
    END IF;

    SELECT * INTO before FROM tasks
    WHERE id = (edit ->> 'id')::uuid AND assignee_id = attempt.person_id AND revision = (edit ->> 'revision')::int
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
    IF NOT covers_edit(proposal.payload::jsonb, verb, before, after) THEN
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
