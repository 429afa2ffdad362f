-- list_todos: a person's first open todos in each group, with the group's size. Counting stops at a limit.
-- A todo is due on its own date, which an index gives in order. Only a repeat's day must be looked up in its alarm.
WITH repeating AS MATERIALIZED (
    SELECT id, coalesce((SELECT coalesce(rang_on, day) FROM alarms WHERE task_id = tasks.id), date) AS day, time, number
    FROM tasks
    WHERE assignee_id = :person_id AND status = 'todo' AND repeat IS NOT NULL
),
shown AS (
    SELECT span.name, todo.*
    FROM (
        VALUES
            ('Overdue', '-infinity', CAST(:today AS date) - 1),
            ('Today', CAST(:today AS date), CAST(:today AS date)),
            ('Later', CAST(:today AS date) + 1, 'infinity')
    ) AS span (name, first, last)
    CROSS JOIN LATERAL (
        SELECT *, count(*) OVER () AS total
        FROM (
            (
                SELECT id, date AS day, time, number
                FROM tasks
                WHERE assignee_id = :person_id AND status = 'todo' AND date BETWEEN span.first AND span.last
                    AND repeat IS NULL
                ORDER BY date
                LIMIT :most_counted
            )
            UNION ALL
            SELECT * FROM repeating WHERE day BETWEEN span.first AND span.last
        ) AS counted
        ORDER BY day, time, number
        LIMIT :most_shown
    ) AS todo
)
SELECT shown.name AS "group", shown.total, shown.day AS rings_on, task.*
FROM shown
CROSS JOIN LATERAL (
    SELECT description, date, time, repeat, number, revision,
        (SELECT snoozed_until FROM alarms WHERE task_id = tasks.id),
        CASE WHEN repeat IS NULL THEN timezone ELSE CAST(:timezone AS text) END AS timezone
    FROM tasks
    WHERE id = shown.id
    LIMIT 1
) AS task
ORDER BY shown.day, shown.time, shown.number
