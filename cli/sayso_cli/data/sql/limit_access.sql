-- limit_access: a restore gives nobody back what was taken from them. Another installation's people share only ids.
DELETE FROM access_before AS was
WHERE NOT EXISTS (SELECT FROM people WHERE (people.id, people.created_at) = (was.id, was.created_at));

UPDATE people
SET active = people.active AND was.active,
    role = CASE WHEN was.role = 'admin' THEN people.role ELSE was.role END,
    revoked = people.revoked || ARRAY(SELECT unnest(was.revoked) EXCEPT SELECT unnest(people.revoked))
FROM access_before AS was
WHERE was.id = people.id;

UPDATE chats SET address = NULL
FROM access_before AS was
WHERE was.id = person_id AND channel = 'telegram_private' AND chats.address IS DISTINCT FROM was.address;

DELETE FROM calendars USING access_before AS was WHERE was.id = person_id AND hash IS DISTINCT FROM was.calendar;

-- A plugin that was not for everybody is left to those who could use it both then and now.
UPDATE installed_plugins AS plugin
SET for_everybody = false,
    user_ids = ARRAY(
        SELECT id FROM access_before
        WHERE id = ANY (was.user_ids) AND (plugin.for_everybody OR id = ANY (plugin.user_ids))
    )
FROM restricted_before AS was
WHERE was.id = plugin.id AND EXISTS (SELECT FROM access_before)
