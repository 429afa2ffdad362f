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

UPDATE agents SET removed_at = now()
WHERE removed_at IS NULL AND person_id IN (SELECT id FROM access_before)
    AND token_hash NOT IN (SELECT token_hash FROM agents_before);

SELECT leave_list(list_id, person_id)
FROM (
    SELECT list_id, person_id FROM list_members WHERE person_id IN (SELECT id FROM access_before)
    EXCEPT SELECT * FROM members_before
) AS gone;

-- A rule that was made or changed since stays as it is now. If the backup has none of its approvers, the admins approve.
-- Even with no rows, this has every worker read the rules afresh.
INSERT INTO approval_rules (target, permissions, approver_ids, from_admins)
SELECT target, permissions, known.ids, from_admins OR known.ids = '{}'
FROM rules_before, LATERAL (
    SELECT ARRAY(SELECT id FROM access_before WHERE id = ANY (approver_ids) ORDER BY id)
) AS known (ids)
WHERE EXISTS (SELECT FROM access_before) AND revision NOT IN (SELECT revision FROM approval_rules)
ON CONFLICT (target) DO UPDATE
SET (permissions, approver_ids, from_admins, revision)
    = (excluded.permissions, excluded.approver_ids, excluded.from_admins, excluded.revision);

-- A plugin that was not for everybody is left to those who could use it both then and now.
UPDATE installed_plugins AS plugin
SET for_everybody = false,
    user_ids = ARRAY(
        SELECT id FROM access_before
        WHERE id = ANY (was.user_ids) AND (plugin.for_everybody OR id = ANY (plugin.user_ids))
    )
FROM restricted_before AS was
WHERE was.id = plugin.id AND EXISTS (SELECT FROM access_before)
