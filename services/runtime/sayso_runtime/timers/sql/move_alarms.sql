-- move_alarms: record how far each locked alarm has rung.
UPDATE alarms
SET (day, ring_time, rang_on, rang_time, snoozed_until, due_at)
    = (moved.day, moved.ring_time, moved.rang_on, moved.rang_time, moved.snoozed_until, moved.due_at)
FROM json_to_recordset(:alarms) AS moved (
    task_id uuid, day date, ring_time time, rang_on date, rang_time time, snoozed_until timestamptz, due_at timestamptz
)
WHERE alarms.task_id = moved.task_id
