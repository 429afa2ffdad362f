-- An event becomes one typed body, as an input is. Older events hold only their words, which a model goes on reading.
ALTER TABLE events
    DROP CONSTRAINT events_known_role,
    ALTER text TYPE json USING CASE role
        WHEN 'user' THEN json_build_object('kind', 'person_said', 'text', text, 'day', day, 'excerpt', excerpt)
        ELSE json_build_object('kind', 'sayso_said', 'text', text)
    END;
ALTER TABLE events RENAME text TO body;
ALTER TABLE events DROP role, DROP excerpt, DROP day;

-- A question that still waits is the latest event of its draft. It gets its type, so that it can still be answered.
UPDATE events
SET body = json_build_object('kind', 'asked', 'field', drafts.awaiting, 'text', body ->> 'text')
FROM drafts
WHERE drafts.state = 'collecting' AND drafts.awaiting NOT IN ('changes', 'another try')
    AND (events.chat_id, events.conversation_id) = (drafts.chat_id, drafts.conversation_id)
    AND events.id = (
        SELECT max(id) FROM events
        WHERE (chat_id, conversation_id, draft_id) = (drafts.chat_id, drafts.conversation_id, drafts.id)
    );
