-- find_spent_buttons: of these buttons in a chat, those that act on a todo which is no longer as it was shown.
-- Finishing one day of a repeat leaves its revision as it is, and moves only the day that is due.
SELECT press.data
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
WHERE NOT EXISTS (
    SELECT FROM tasks
    LEFT JOIN alarms ON alarms.task_id = tasks.id
    WHERE assignee_id = :person_id AND number = CAST(todo ->> 'number' AS int)
        AND revision = CAST(todo ->> 'revision' AS int)
        AND coalesce(rang_on, day, date)
            <= CAST(coalesce(todo ->> 'rang_on', todo ->> 'rings_on', todo ->> 'date') AS date)
)
