-- note_access: what each person may do just before a restore.
CREATE TEMPORARY TABLE access_before ON COMMIT DROP AS
SELECT people.id, people.created_at, role, active, revoked, chats.address, calendars.hash AS calendar
FROM people
LEFT JOIN chats ON chats.person_id = people.id AND channel = 'telegram_private' AND address IS NOT NULL
LEFT JOIN calendars ON calendars.person_id = people.id;

CREATE TEMPORARY TABLE members_before ON COMMIT DROP AS SELECT list_id, person_id FROM list_members;

CREATE TEMPORARY TABLE agents_before ON COMMIT DROP AS SELECT token_hash FROM agents WHERE removed_at IS NULL;

CREATE TEMPORARY TABLE rules_before ON COMMIT DROP AS SELECT * FROM approval_rules;

CREATE TEMPORARY TABLE restricted_before ON COMMIT DROP AS
SELECT id, user_ids FROM installed_plugins WHERE NOT for_everybody
