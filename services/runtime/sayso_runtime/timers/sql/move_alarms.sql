-- move_alarms: record how far each locked alarm has rung.
UPDATE alarms
SET (day, rang_on, snoozed_until, due_at) = (moved.day, moved.rang_on, moved.snoozed_until, moved.due_at)
FROM json_to_recordset(:alarms)
    AS moved (task_id uuid, day date, rang_on date, snoozed_until timestamptz, due_at timestamptz)
WHERE alarms.task_id = moved.task_id
