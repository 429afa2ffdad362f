-- place_tasks: an import shows a task to nobody who could not see it where it came from.
CREATE TEMPORARY TABLE wider_lists ON COMMIT DROP AS
SELECT lists.person_id, lists.key
FROM list_members AS member JOIN lists ON lists.id = list_id
WHERE NOT EXISTS (
    SELECT FROM imported_members AS new
    JOIN imported_people AS creator ON creator.name = new.list_creator
    JOIN imported_people AS person ON person.name = new.person
    WHERE (creator.id, new.list_key, person.id) = (lists.person_id, lists.key, member.person_id)
);

-- An item that cannot go on somebody else's list goes on its own person's list of that name.
UPDATE judged_tasks AS task SET list_creator_id = assignee_id
WHERE list_creator_id <> assignee_id AND (
    (list_creator_id, list_key) IN (SELECT * FROM wider_lists)
    OR NOT EXISTS (
        SELECT FROM imported_members
        WHERE (list_creator, list_key, person) = (task.list_creator, task.list_key, task.assignee) AND (joins OR is_here)
    )
);

-- Only Python can work out a key, so a name is never cut. One that has no room for the addition gives way to "List".
UPDATE judged_tasks
SET list = CASE WHEN char_length(list) <= 50 THEN list ELSE 'List' END || ' (private)',
    list_key = CASE WHEN char_length(list) <= 50 THEN list_key ELSE 'list' END || ' (private)'
WHERE verdict IN ('added', 'renumbered') AND (list_creator_id, list_key) IN (SELECT * FROM wider_lists);

UPDATE judged_tasks SET (list, list_key) = (NULL, NULL) WHERE (list_creator_id, list_key) IN (SELECT * FROM wider_lists)
