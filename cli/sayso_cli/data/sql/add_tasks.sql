-- add_tasks: store the new tasks with their lists and alarms, and raise each person's counter once.
-- A list whose tasks are all here already is not made, since it may have been renamed.
INSERT INTO lists (person_id, name, key)
SELECT person_id, name, key
FROM (
    SELECT list.line, person.id AS person_id, list.name, key
    FROM imported_lists AS list
    JOIN imported_people AS person ON person.name = list.person
    WHERE NOT EXISTS (SELECT FROM judged_tasks WHERE assignee_id = person.id AND list_key = key)
    UNION ALL
    SELECT line, assignee_id, list, list_key
    FROM judged_tasks
    WHERE verdict IN ('added', 'renumbered') AND list IS NOT NULL
) AS named
ORDER BY line
ON CONFLICT (person_id, key) DO NOTHING;

-- The triggers would raise a counter and wake a browser for every row. One row's updates in one transaction take
-- quadratic time.
ALTER TABLE tasks DISABLE TRIGGER number_task, DISABLE TRIGGER wake_browsers;

INSERT INTO tasks (
    id, number, revision, description, date, time, repeat, status, source, assignee_id, created_by, timezone,
    attempt_id, proposal_id, proposal_version, payload_hash, created_at, updated_at, note, important, finished_at,
    later_times, skipped, moved, list_id
)
SELECT id, free_number, revision, description, date, time, repeat, status, source, assignee_id, creator_id, timezone,
    attempt_id, proposal_id, proposal_version, payload_hash, created_at, updated_at, note, important, finished_at,
    later_times, skipped, moved, (SELECT id FROM lists WHERE person_id = assignee_id AND key = list_key)
FROM judged_tasks
WHERE verdict IN ('added', 'renumbered');

ALTER TABLE tasks ENABLE TRIGGER number_task, ENABLE TRIGGER wake_browsers;

-- This changes nothing, and wakes each person's open pages once.
UPDATE tasks SET source = source
WHERE id IN (SELECT DISTINCT ON (assignee_id) id FROM judged_tasks WHERE verdict IN ('added', 'renumbered'));

INSERT INTO alarms (task_id, person_id, day, ring_time, rang_on, rang_time, snoozed_until, due_at)
SELECT id, assignee_id, rings_on, ring_time, rang_on, rang_time, snoozed_until, CASE WHEN time IS NOT NULL THEN now() END
FROM judged_tasks
WHERE verdict IN ('added', 'renumbered') AND (time IS NOT NULL OR repeat IS NOT NULL);

INSERT INTO task_numbers (person_id, last)
SELECT id, greatest(last_number, (SELECT max(number) FROM tasks WHERE assignee_id = person.id))
FROM imported_people AS person
ON CONFLICT (person_id) DO UPDATE SET last = greatest(task_numbers.last, excluded.last);

ANALYZE tasks (assignee_id, status, date, time, repeat, list_id), lists, alarms
