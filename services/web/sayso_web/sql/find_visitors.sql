-- find_visitors: the person that each cookie stands for, while it is unexpired and they are active.
WITH unfinished AS MATERIALIZED (  -- Read once for all of them, since only `due_at` has an index.
    SELECT id, person_id, proposal_id, message_id FROM attempts WHERE due_at IS NOT NULL AND finished_at IS NULL
)
SELECT
    browsers.hash, people.id AS person_id, people.name, people.role, people.revoked, people.timezone,
    chats.id AS chat_id, chats.address, chats.revision > chats.answered AS unanswered,
    coalesce(working.messages, '{}') AS working_messages, coalesce(working.todos, '{}') AS working_todos,
    EXISTS (SELECT FROM visible_lists WHERE person_id = people.id) AS has_lists
FROM json_array_elements_text(:hashes) AS asked (hash)
JOIN browsers ON browsers.hash = asked.hash AND browsers.expires_at > now()
    AND browsers.created_at < now() + interval '1 day'  -- One from a clock that ran fast would last too long.
JOIN people ON people.id = browsers.person_id AND people.active
JOIN chats ON chats.channel = 'web' AND chats.address = people.id::text
CROSS JOIN LATERAL (
    SELECT array_agg(DISTINCT message_id) FILTER (WHERE message_id IS NOT NULL) AS messages,
        array_agg(todo ORDER BY id) FILTER (WHERE todo IS NOT NULL) AS todos
    FROM unfinished
    LEFT JOIN LATERAL (
        SELECT CAST(number AS int) AS todo
        FROM proposals, jsonb_path_query(CAST(payload AS jsonb), 'strict $.target.**.number') AS number
        WHERE id = unfinished.proposal_id AND plugin IN ('agenda', 'reminder')  -- Another's target need not be a todo.
    ) AS shown ON true
    WHERE person_id = people.id
) AS working
