-- list_todos: what each overview chooses from. For each span of days, the first open todos that are due on their stored
-- date, which an index gives in order, with their count up to a limit. Then every open todo that may be due on another
-- day, each of which counts as one. Then the first undated ones. The rules in braces come from the todos' store.
SELECT asked.person_id AS reader_id, overview.*
FROM json_to_recordset(:overviews) AS asked (person_id bigint, timezone text, spans json)
CROSS JOIN LATERAL (
    WITH undated AS MATERIALIZED (  -- So that they are found by the index on dates, and not among all by number.
        SELECT id, number FROM visible_tasks WHERE person_id = asked.person_id AND status = 'todo' AND date IS NULL
    ),
    chosen AS (
        SELECT todo.id, todo.number, CASE WHEN todo.place = 1 THEN todo.total ELSE 0 END AS counts_as
        FROM json_array_elements(asked.spans) AS span
        CROSS JOIN LATERAL (
            SELECT id, number, count(*) OVER () AS total, row_number() OVER (ORDER BY date, time, number) AS place
            FROM (
                SELECT id, date, time, number
                FROM visible_tasks
                WHERE person_id = asked.person_id AND status = 'todo'
                    AND date BETWEEN CAST(span ->> 0 AS date) AND CAST(span ->> 1 AS date)
                    AND NOT ({moves})
                ORDER BY date
                LIMIT :most_counted
            ) AS counted
            ORDER BY place
            LIMIT :most_shown
        ) AS todo
        UNION ALL
        SELECT id, number, 1
        FROM visible_tasks
        WHERE person_id = asked.person_id AND status = 'todo' AND ({moves})
        UNION ALL (
            SELECT id, number, CASE WHEN row_number() OVER () = 1 THEN (SELECT count(*) FROM undated) ELSE 0 END
            FROM (SELECT id, number FROM undated ORDER BY number LIMIT :most_shown) AS earliest
        )
    )
    SELECT chosen.counts_as, task.*
    FROM chosen
    CROSS JOIN LATERAL (
        SELECT description, date, time, repeat, chosen.number, revision, day AS rings_on, rang_on, snoozed_until,
            (SELECT name FROM visible_lists AS its WHERE (its.id, its.person_id) = (list_id, asked.person_id)) AS list,
            (SELECT name FROM people WHERE id = nullif(coalesce(left_by, assignee_id), asked.person_id)) AS added_by,
            note, important, later_times, skipped, moved, ring_time, rang_time,
            {timezone} AS timezone
        FROM tasks
        LEFT JOIN alarms ON task_id = id
        WHERE id = chosen.id
        LIMIT 1
    ) AS task
) AS overview
