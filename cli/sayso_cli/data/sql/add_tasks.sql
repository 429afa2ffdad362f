-- add_tasks: store the new tasks with their lists, members and alarms, and raise each person's counter once.
-- A list whose tasks are all here already is not made, since it may have been renamed.
INSERT INTO lists (person_id, name, key)
SELECT person_id, name, key
FROM (
    SELECT list.line, person.id AS person_id, list.name, key
    FROM imported_lists AS list
    JOIN imported_people AS person ON person.name = list.person
    WHERE NOT EXISTS (SELECT FROM judged_tasks WHERE list_creator_id = person.id AND list_key = key)
    UNION ALL
    SELECT line, list_creator_id, list, list_key
    FROM judged_tasks
    WHERE verdict IN ('added', 'renumbered') AND list IS NOT NULL
) AS named
ORDER BY line
ON CONFLICT (person_id, key) DO NOTHING;

SELECT join_list(lists.id, person.id)
FROM imported_members AS member
JOIN imported_people AS creator ON creator.name = member.list_creator
JOIN imported_people AS person ON person.name = member.person
JOIN lists ON (lists.person_id, lists.key) = (creator.id, member.list_key)
WHERE joins;

-- These come before their tasks, whose trigger would otherwise show a sender what the receiver has changed since.
INSERT INTO hand_overs (task_id, sender_id, receiver_id, description, date, state, told)
SELECT task.id, sender.id, receiver.id, new.description, new.date, task.status, task.status
FROM imported_hand_overs AS new
JOIN judged_tasks AS task ON task.id = new.task AND verdict IN ('added', 'renumbered')
JOIN imported_people AS sender ON sender.name = new.sender
JOIN imported_people AS receiver ON receiver.name = new.receiver
ON CONFLICT DO NOTHING;

-- The triggers would raise a counter and wake a browser for every row. One row's updates in one transaction take
-- quadratic time.
ALTER TABLE tasks DISABLE TRIGGER number_task, DISABLE TRIGGER number_for_members_when_added,
    DISABLE TRIGGER wake_browsers, DISABLE TRIGGER wake_members_when_added;

INSERT INTO tasks (
    id, number, revision, description, date, time, repeat, status, source, assignee_id, created_by, timezone,
    attempt_id, proposal_id, proposal_version, payload_hash, created_at, updated_at, note, important, finished_at,
    later_times, skipped, moved, left_by, list_id
)
SELECT id, free_number, revision, description, date, time, repeat, status, source, assignee_id, creator_id, timezone,
    attempt_id, proposal_id, proposal_version, payload_hash, created_at, updated_at, note, important, finished_at,
    later_times, skipped, moved, leaver_id,
    CASE WHEN list_key IS NOT NULL THEN (SELECT id FROM lists WHERE person_id = list_creator_id AND key = list_key) END
FROM judged_tasks
WHERE verdict IN ('added', 'renumbered');

ALTER TABLE tasks ENABLE TRIGGER number_task, ENABLE TRIGGER number_for_members_when_added,
    ENABLE TRIGGER wake_browsers, ENABLE TRIGGER wake_members_when_added;

-- This changes nothing, and wakes the open pages of each person, and of each list's members.
UPDATE tasks SET source = source
WHERE id = ANY (ARRAY(
    SELECT min(id::text)::uuid FROM judged_tasks
    WHERE verdict IN ('added', 'renumbered')
    GROUP BY assignee_id, list_creator_id, list_key
));

INSERT INTO alarms (task_id, person_id, day, ring_time, rang_on, rang_time, snoozed_until, due_at)
SELECT id, assignee_id, rings_on, ring_time, rang_on, rang_time, snoozed_until, CASE WHEN time IS NOT NULL THEN now() END
FROM judged_tasks
WHERE verdict IN ('added', 'renumbered') AND (time IS NOT NULL OR repeat IS NOT NULL);

-- A member keeps their number for an item unless they have used that number here. Then they get the next free one.
CREATE TEMPORARY TABLE owed_numbers ON COMMIT DROP AS
SELECT task.id AS task_id, seen.person_id, task.status, task.line
FROM judged_tasks AS task
JOIN lists ON (lists.person_id, lists.key) = (task.list_creator_id, task.list_key)
JOIN visible_lists AS seen ON seen.id = lists.id AND seen.person_id <> task.assignee_id
WHERE verdict IN ('added', 'renumbered');

INSERT INTO member_numbers (task_id, person_id, status, number)
SELECT task_id, owed.person_id, status, new.number
FROM imported_numbers AS new
JOIN imported_people AS person ON person.name = new.person
JOIN owed_numbers AS owed USING (task_id)
LEFT JOIN task_numbers AS given ON given.person_id = person.id
WHERE owed.person_id = person.id AND new.number > coalesce(given.last, 0)
    AND NOT EXISTS (SELECT FROM tasks WHERE (assignee_id, number) = (person.id, new.number))
ON CONFLICT DO NOTHING;

DELETE FROM owed_numbers AS owed USING member_numbers AS kept
WHERE (kept.task_id, kept.person_id) = (owed.task_id, owed.person_id);

INSERT INTO task_numbers (person_id, last)
SELECT id, greatest(
    last_number, (SELECT max(number) FROM tasks WHERE assignee_id = person.id),
    (SELECT max(number) FROM member_numbers WHERE person_id = person.id)
)
FROM imported_people AS person
ON CONFLICT (person_id) DO UPDATE SET last = greatest(task_numbers.last, excluded.last);

WITH taken AS MATERIALIZED (
    SELECT person_id, take_numbers(person_id, count(*)::int) AS last FROM owed_numbers GROUP BY person_id
)
INSERT INTO member_numbers (task_id, person_id, status, number)
SELECT task_id, person_id, status, last + row_number() OVER (PARTITION BY person_id ORDER BY line)
FROM owed_numbers JOIN taken USING (person_id);

ANALYZE tasks (assignee_id, status, date, time, repeat, list_id), lists, alarms
