-- find_spent_buttons: a row for each todo that one of these buttons acts on, with the todo as it was shown and its
-- columns as they are now, which are null if it is gone. The caller compares them, since only `Todo` knows what is due.
SELECT press.data, shown.todo AS shown, stored.*
FROM json_to_recordset(:presses) AS press (data text, presentation_id uuid, choice int)
CROSS JOIN LATERAL (
    SELECT choices -> press.choice AS meaning FROM presentations
    WHERE id = press.presentation_id AND chat_id = :chat_id
    LIMIT 1
) AS button
CROSS JOIN LATERAL (
    SELECT jsonb_path_query(CAST(payload AS jsonb), 'strict $.target.** ? (exists(@.revision))') AS todo FROM proposals
    WHERE id = CAST(CASE WHEN meaning ->> 'action' = 'approve' THEN meaning ->> 'value' END AS uuid)
        AND plugin IN ('agenda', 'reminder')  -- Another plugin's target need not be a todo.
) AS shown
LEFT JOIN LATERAL (
    SELECT description, date, timezone, revision, time, day AS rings_on, ring_time, rang_on, rang_time
    FROM visible_tasks
    LEFT JOIN alarms ON alarms.task_id = visible_tasks.id
    WHERE visible_tasks.person_id = :person_id AND number = CAST(todo ->> 'number' AS int)
    LIMIT 1
) AS stored ON true
