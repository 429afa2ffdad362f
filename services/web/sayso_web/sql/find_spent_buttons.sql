-- find_spent_buttons: of these buttons in a chat, those that act on a todo, each with the todo as it was shown and its
-- columns as they are now, which are null if it is gone. The caller compares them, since only `Todo` knows its due day.
SELECT press.data, shown.todo AS shown, stored.*
FROM json_to_recordset(:presses) AS press (data text, presentation_id uuid, choice int)
CROSS JOIN LATERAL (
    SELECT choices -> press.choice AS meaning FROM presentations
    WHERE id = press.presentation_id AND chat_id = :chat_id
    LIMIT 1
) AS button
CROSS JOIN LATERAL (
    SELECT CAST(payload AS json) -> 'target' AS todo FROM proposals
    WHERE id = CAST(CASE WHEN meaning ->> 'action' = 'approve' THEN meaning ->> 'value' END AS uuid)
        AND plugin IN ('agenda', 'reminder')  -- Another plugin's target need not be a todo.
    LIMIT 1
) AS shown
LEFT JOIN LATERAL (
    SELECT description, date, timezone, revision, day AS rings_on, rang_on
    FROM tasks
    LEFT JOIN alarms ON alarms.task_id = tasks.id
    WHERE assignee_id = :person_id AND number = CAST(todo ->> 'number' AS int)
    LIMIT 1
) AS stored ON true
