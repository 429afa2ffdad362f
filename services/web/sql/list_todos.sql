-- list_todos: a person's first open todos in each group, with the group's size. Counting stops at a limit.
SELECT span.name AS "group", todo.description, todo.date, todo.total
FROM (
    VALUES
        ('Overdue', '-infinity', CAST(:today AS date) - 1),
        ('Today', CAST(:today AS date), CAST(:today AS date)),
        ('Later', CAST(:today AS date) + 1, 'infinity')
) AS span (name, first, last)
CROSS JOIN LATERAL (
    SELECT *, count(*) OVER () AS total
    FROM (
        SELECT id, description, date
        FROM tasks
        WHERE assignee_id = :person_id AND status = 'todo' AND date BETWEEN span.first AND span.last
        ORDER BY date
        LIMIT :most_counted
    ) AS counted
    ORDER BY date, id
    LIMIT :most_shown
) AS todo
ORDER BY todo.date, todo.id
