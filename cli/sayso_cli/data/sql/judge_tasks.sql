-- judge_tasks: decide what becomes of each task. One whose id is here already is never written.
-- A person's numbers are never used twice, so a new task whose number has been given out gets the next free one.
CREATE TEMPORARY TABLE judged_tasks ON COMMIT DROP AS
WITH judged AS (
    SELECT new.*, assignee.id AS assignee_id, creator.id AS creator_id, leaver.id AS leaver_id,
        coalesce(list_creator.id, assignee.id) AS list_creator_id,
        greatest(given.last, assignee.last_number, in_file.last) AS highest,
        CASE
            WHEN old.id IS NULL AND new.number <= given.last THEN 'renumbered'
            WHEN old.id IS NULL THEN 'added'
            WHEN (old.assignee_id, old.revision, old.description, old.date, old.time, old.repeat, old.timezone,
                    old.status, old.payload_hash, old_list.key, old.note, old.important, old.later_times, old.skipped,
                    old.moved)
                IS NOT DISTINCT FROM (assignee.id, new.revision, new.description, new.date, new.time, new.repeat,
                    new.timezone, new.status, new.payload_hash, new.list_key, new.note, new.important, new.later_times,
                    new.skipped, new.moved) THEN 'same'
            ELSE 'different'
        END AS verdict
    FROM imported_tasks AS new
    JOIN imported_people AS assignee ON assignee.name = new.assignee
    JOIN (SELECT assignee, max(number) AS last FROM imported_tasks GROUP BY assignee) AS in_file USING (assignee)
    JOIN imported_people AS creator ON creator.name = new.created_by
    LEFT JOIN imported_people AS list_creator ON list_creator.name = new.list_creator
    LEFT JOIN imported_people AS leaver ON leaver.name = new.left_by
    LEFT JOIN task_numbers AS given ON given.person_id = assignee.id
    LEFT JOIN tasks AS old ON old.id = new.id
    LEFT JOIN lists AS old_list ON old_list.id = old.list_id
)
SELECT *, CASE
    WHEN verdict = 'renumbered' THEN highest + row_number() OVER (PARTITION BY assignee_id, verdict ORDER BY number)
    ELSE number
END AS free_number
FROM judged;

ANALYZE judged_tasks (verdict, assignee_id, list_creator_id, list_key)
