-- An event becomes one typed body, as an input is. Older events hold only their words, which a model goes on reading.
ALTER TABLE events
    DROP CONSTRAINT events_known_role,
    ALTER text TYPE json USING CASE role
        WHEN 'user' THEN json_build_object('kind', 'person_said', 'text', text, 'day', day, 'excerpt', excerpt)
        ELSE json_build_object('kind', 'sayso_said', 'text', text)
    END;
ALTER TABLE events RENAME text TO body;
ALTER TABLE events DROP role, DROP excerpt, DROP day;

-- The interpreter reads a message in the light of these earlier replies. Without their types, "never mind" or a bare
-- date could go to another draft than was meant. The words are release 0.2.0's, whatever today's are.
UPDATE events
SET body = json_build_object('kind', 'fixed_reply', 'name', reply.name, 'text', body ->> 'text')
FROM (
    VALUES
        ('thanks', 'You''re welcome!'),
        ('noted', 'All right. Tell me when there is something to remember.'),
        ('nothing_to_drop', 'All right. I have left everything as it was. To remove a saved todo, say “delete 3”.'),
        ('what_change', 'What should change? Say, for example, “make it Friday” or “call it Water the plants”.'),
        ('which_first', 'One proposal makes one todo. Which comes first? Say “the first”, or a word from it.'),
        ('which_repeats', 'How often, and at what time? I can repeat by days, weeks, months or years, at one time of day. '
            || 'Say it again like “Remind me to water the plants every Monday at 9”.'),
        ('what_about_excerpt', 'What should I do with that? Say, for example, “remind me about this tomorrow”.'),
        ('answer_again', 'Please answer the question again, or say “never mind”.')
) AS reply (name, words)
-- One of them follows a sentence that says what was wrong with the answer.
WHERE body ->> 'kind' = 'sayso_said' AND right(body ->> 'text', length(reply.words)) = reply.words;

-- It also passes over a look at a list.
UPDATE events
SET body = (
    SELECT json_build_object('kind', 'answered', 'action', part[1])
    FROM regexp_match(body ->> 'text', '^\[Answered with (\w+): (.*)\.\]$') AS part
)
WHERE body ->> 'kind' = 'sayso_said' AND body ->> 'text' ~ '^\[Answered with \w+: .*\.\]$';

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
