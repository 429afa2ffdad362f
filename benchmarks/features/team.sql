-- What a team that works together has stored, given one open hand-over to copy.

-- The admin shares a list with a tenth of the people. Each of them has put ten todos on it.
INSERT INTO lists (person_id, name, key) SELECT min(id), 'Office', 'office' FROM people;
CREATE TEMPORARY TABLE office AS
SELECT lists.id AS list_id, people.id AS person_id
FROM lists, (SELECT id FROM people ORDER BY id LIMIT (SELECT 3 + count(*) / 10 FROM people)) AS people
WHERE key = 'office';
UPDATE tasks SET list_id = office.list_id FROM office WHERE person_id = assignee_id AND number <= 10;
SELECT join_list(list_id, person_id) FROM office;

SET session_replication_role = replica;  -- No trigger has anything to do for the rest.

-- A fifth of all todos came from the person next to them.
INSERT INTO hand_overs (task_id, sender_id, receiver_id, description, date)
SELECT tasks.id, people.id, assignee_id, description, date
FROM tasks JOIN people ON people.id = CASE assignee_id WHEN 1 THEN 2 ELSE assignee_id - 1 END
WHERE mod(number, 5) = 0;

-- As many requests were declined, but one in eight of them is still open.
INSERT INTO requests (id, kind, sender_id, receiver_ids, plugin, action, content, target, gist, state, told, due_at)
SELECT task_id, kind, hand_overs.sender_id, ARRAY[receiver_id], plugin, action, content, target, hand_overs.description,
    fate, fate, CASE WHEN fate = 'open' THEN expires_at END
FROM requests, hand_overs JOIN tasks ON tasks.id = task_id,
    LATERAL (SELECT CASE WHEN mod(number, 40) = 20 THEN 'open' ELSE 'declined' END AS fate) AS chosen;

-- Each person's agent has made a read for every fifth todo.
INSERT INTO submissions (id, agent_id, call_hash, plugin, action, input, reason, is_read, state, result, created_at)
SELECT gen_random_uuid(), agents.id, '', 'agenda', 'list', '{}', '', true, 'answered',
    '{"title": "", "text": "", "lines": []}', now() - number * interval '3 hours'
FROM tasks JOIN agents ON person_id = assignee_id WHERE mod(number, 5) = 0;

INSERT INTO plugin_accounts (plugin_id, person_id) SELECT 'own', id FROM people;

ANALYZE;
