-- find_namesakes: people who would gain tasks or lists that only a name says are theirs. Somebody who has never used
-- Sayso was presumably added for this import, unless a rename here may have freed that name for another person.
WITH gaining (name) AS (
    SELECT unnest(ARRAY[assignee, created_by]) FROM imported_tasks AS new
    WHERE NOT EXISTS (SELECT FROM tasks WHERE id = new.id)
    UNION
    SELECT unnest(ARRAY[list_creator, person]) FROM imported_members WHERE joins
    UNION
    SELECT sender FROM imported_hand_overs WHERE NOT EXISTS (SELECT FROM tasks WHERE id = task)
),
known (name, id) AS (
    SELECT assignee, assignee_id FROM imported_tasks JOIN tasks USING (id)
    UNION
    SELECT new.created_by, tasks.created_by FROM imported_tasks AS new JOIN tasks USING (id)
)
SELECT people.name
FROM people
JOIN imported_people AS person USING (id)
WHERE person.name IN (SELECT name FROM gaining) AND (person.name, id) NOT IN (SELECT * FROM known) AND (
    signed_in_at IS NOT NULL
    OR people.id IN (SELECT person_id FROM chats WHERE channel = 'telegram_private' AND address IS NOT NULL)
    OR EXISTS (SELECT FROM audit WHERE action = 'person.renamed')
)
ORDER BY people.name
