-- add_tasks: store the new tasks with their alarms, and raise each person's counter once.
-- The trigger would raise it for every row, and one row's updates in one transaction take quadratic time.
ALTER TABLE tasks DISABLE TRIGGER number_task;

INSERT INTO tasks (
    id, number, revision, description, date, time, repeat, status, source, assignee_id, created_by, timezone,
    attempt_id, proposal_id, proposal_version, payload_hash, created_at, updated_at
)
SELECT id, free_number, revision, description, date, time, repeat, status, source, assignee_id, creator_id, timezone,
    attempt_id, proposal_id, proposal_version, payload_hash, created_at, updated_at
FROM judged_tasks
WHERE verdict IN ('added', 'renumbered');

ALTER TABLE tasks ENABLE TRIGGER number_task;

INSERT INTO alarms (task_id, person_id, day, rang_on, snoozed_until)
SELECT id, assignee_id, rings_on, rang_on, snoozed_until
FROM judged_tasks
WHERE verdict IN ('added', 'renumbered') AND time IS NOT NULL;

INSERT INTO task_numbers (person_id, last)
SELECT id, greatest(last_number, (SELECT max(number) FROM tasks WHERE assignee_id = person.id))
FROM imported_people AS person
ON CONFLICT (person_id) DO UPDATE SET last = greatest(task_numbers.last, excluded.last);

ANALYZE tasks, alarms
