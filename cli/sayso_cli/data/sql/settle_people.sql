-- settle_people: give the people who were just added the rest of their line, then find their ids.
UPDATE people SET (active, revoked) = (new.active, new.revoked)
FROM imported_people AS new
WHERE new.id IS NULL AND people.name = new.name;

UPDATE digests SET time = new.digest_time
FROM imported_people AS new JOIN people USING (name)
WHERE new.id IS NULL AND digests.person_id = people.id;

UPDATE imported_people AS new SET id = people.id FROM people WHERE new.id IS NULL AND people.name = new.name;
ANALYZE imported_people, imported_tasks (assignee, created_by, list_creator, left_by)
