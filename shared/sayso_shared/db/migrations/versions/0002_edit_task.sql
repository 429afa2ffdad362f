-- The only way to change a task: its owner's, and only at the revision that they saw. False means a conflict.
CREATE OR REPLACE FUNCTION edit_task(person bigint, edit json) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    task uuid;
    after tasks := json_populate_record(NULL::tasks, coalesce(nullif((edit -> 'task')::text, 'null'), '{}')::json);
BEGIN
    SELECT id INTO task FROM tasks
    WHERE id = (edit ->> 'id')::uuid AND assignee_id = person AND revision = (edit ->> 'revision')::int
    FOR UPDATE;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    IF edit ->> 'rings_were' IS NOT NULL AND (edit -> 'rings_were')::jsonb
        <> (SELECT jsonb_build_array(day, rang_on) FROM alarms WHERE task_id = task FOR UPDATE) THEN
        RETURN false;
    END IF;
    IF edit ->> 'verb' = 'delete' THEN
        DELETE FROM tasks WHERE id = task;
    ELSIF edit ->> 'verb' = 'snooze' THEN
        UPDATE alarms SET snoozed_until = (edit ->> 'until')::timestamptz, due_at = now() WHERE task_id = task;
    ELSE
        UPDATE tasks
        SET (description, date, time, repeat, timezone, status, revision, updated_at) = (
            after.description, after.date, after.time, after.repeat, after.timezone, after.status, after.revision, now()
        )
        WHERE id = task;
    END IF;
    -- An old button must neither wind a repeat back, nor settle a later ring than its own.
    IF edit ->> 'verb' = 'advance' THEN
        UPDATE alarms
        SET day = CASE WHEN day IS NOT NULL THEN greatest(day, (edit ->> 'rings_on')::date) END, due_at = now(),
            snoozed_until = CASE WHEN rang_on > (edit ->> 'rang_on')::date THEN snoozed_until END,
            rang_on = CASE WHEN rang_on > (edit ->> 'rang_on')::date THEN rang_on END
        WHERE task_id = task;
    ELSIF edit ->> 'verb' = 'reschedule' AND after.time IS NULL THEN
        DELETE FROM alarms WHERE task_id = task;
    ELSIF edit ->> 'verb' = 'reschedule' THEN
        INSERT INTO alarms (task_id, person_id, day, rang_on)
        VALUES (task, person, (edit ->> 'rings_on')::date, (edit ->> 'rang_on')::date)
        ON CONFLICT (task_id) DO UPDATE
        SET day = excluded.day, rang_on = excluded.rang_on, due_at = now(),
            -- A snooze lasts for as long as its ring stays due.
            snoozed_until = CASE WHEN excluded.rang_on = alarms.rang_on AND after.status = 'todo' THEN alarms.snoozed_until END;
    END IF;
    RETURN true;
END $$;
