-- match_people: find the file's people here. Somebody may have been renamed since the export, and their old name given
-- to another, so whoever has their tasks comes before whoever has their name. A task that may have passed to
-- somebody else since, by a hand-over or as its person left a list, says nothing.
UPDATE imported_people SET id = owner.id
FROM (
    SELECT assignee, min(assignee_id) AS id
    FROM imported_tasks AS new JOIN tasks USING (id)
    WHERE (new.left_by IS NULL) = (tasks.left_by IS NULL)
        AND (new.revision = tasks.revision OR (new.assignee, tasks.assignee_id) = (new.created_by, tasks.created_by))
    GROUP BY assignee
    HAVING count(DISTINCT assignee_id) = 1
) AS owner
WHERE owner.assignee = imported_people.name;

UPDATE imported_people SET id = people.id
FROM people
WHERE imported_people.id IS NULL AND lower(people.name) = lower(imported_people.name)
