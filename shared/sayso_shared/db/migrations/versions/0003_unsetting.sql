-- Null takes a value off, where release 0.2.0 had the word "none". Only a time and a repeat could hold it.
-- The JSON is changed as text, which keeps its fields in order. Inside a string, the quotes would be escaped.
UPDATE drafts
SET fields = regexp_replace(fields::text, '"(time|repeat)": ?"none"', '"\1":null', 'g')::json
WHERE (plugin, action) = ('agenda', 'propose_change');

UPDATE drafts
SET fields = regexp_replace(fields::text, ', ?"repeat": ?"none"|"repeat": ?"none"(, ?)?', '')::json
WHERE (plugin, action) = ('reminder', 'propose_create');

-- The button "Stop repeating".
UPDATE presentations
SET choices = regexp_replace(choices::text, '"value": ?"none"', '"value":null')::json
FROM drafts
WHERE drafts.id = draft_id AND (plugin, action, awaiting) = ('agenda', 'propose_change', 'repeat');
