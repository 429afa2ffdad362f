-- find_namesakes: people who use this installation, and would gain tasks that only a name says are theirs.
SELECT people.name
FROM people
JOIN imported_people USING (id)
JOIN imported_tasks ON assignee = imported_people.name
LEFT JOIN tasks ON tasks.id = imported_tasks.id AND tasks.assignee_id = people.id
WHERE signed_in_at IS NOT NULL
   OR people.id IN (SELECT person_id FROM chats WHERE channel = 'telegram_private' AND address IS NOT NULL)
GROUP BY people.id
HAVING count(tasks.id) = 0
ORDER BY people.name
