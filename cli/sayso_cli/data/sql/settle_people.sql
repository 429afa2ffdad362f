-- settle_people: give the people who were just added the rest of their line, then find everybody's id.
UPDATE people SET (active, revoked) = (new.active, new.revoked)
FROM imported_people AS new
WHERE new.id IS NULL AND people.name = new.name;

UPDATE digests SET time = new.digest_time
FROM imported_people AS new JOIN people USING (name)
WHERE new.id IS NULL AND digests.person_id = people.id;

UPDATE imported_people SET id = people.id FROM people WHERE lower(people.name) = lower(imported_people.name);
ANALYZE imported_people, imported_tasks
