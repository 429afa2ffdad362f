-- find_visitor: the person that a cookie stands for, while it is unexpired and they are active.
SELECT
    people.id AS person_id, people.name, people.role, people.revoked, people.timezone,
    chats.id AS chat_id, chats.address, chats.revision > chats.answered AS unanswered
FROM browsers
JOIN people ON people.id = browsers.person_id AND people.active
JOIN chats ON chats.channel = 'web' AND chats.address = people.id::text
WHERE browsers.hash = :hash AND browsers.expires_at > now()
