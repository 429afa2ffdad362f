-- find_namesakes: people who would gain tasks that only a name says are theirs. Somebody who has never used Sayso was
-- presumably added for this import, unless a rename here may have freed that name for another person.
SELECT people.name
FROM people
JOIN imported_people USING (id)
JOIN imported_tasks ON assignee = imported_people.name
LEFT JOIN tasks ON tasks.id = imported_tasks.id AND tasks.assignee_id = people.id
WHERE signed_in_at IS NOT NULL
   OR people.id IN (SELECT person_id FROM chats WHERE channel = 'telegram_private' AND address IS NOT NULL)
   OR EXISTS (SELECT FROM audit WHERE action = 'person.renamed')
GROUP BY people.id
HAVING count(tasks.id) = 0
ORDER BY people.name
