-- match_people: find the file's people here. Somebody may have been renamed since the export, and their old name given
-- to another, so whoever has their tasks comes before whoever has their name.
UPDATE imported_people SET id = owner.id
FROM (
    SELECT assignee, min(assignee_id) AS id
    FROM imported_tasks JOIN tasks USING (id)
    GROUP BY assignee
    HAVING count(DISTINCT assignee_id) = 1
) AS owner
WHERE owner.assignee = imported_people.name;

UPDATE imported_people SET id = people.id
FROM people
WHERE imported_people.id IS NULL AND lower(people.name) = lower(imported_people.name)
