-- strip_buttons: take the buttons off a long message that has lost a part, so that it cannot be approved unseen.
-- Its parts were stored in one transaction, and the last has the buttons. The lost part is still leased, so nothing
-- after it in its chat has left. Buttons are looked for in the text, since JSON operators fail on an unreadable body.
UPDATE outbox
SET body = CAST(CAST(outbox.body AS jsonb) || jsonb_build_object('buttons', '[]'::jsonb, 'note', CAST(:note AS text)) AS json)
FROM outbox AS lost
WHERE (lost.chat_id, lost.id) = (:chat_id, :id) AND lost.verb = 'send'
    AND CAST(lost.body AS text) !~ '"buttons":\s*\[\s*\{'
    AND (outbox.chat_id, outbox.created_at) = (lost.chat_id, lost.created_at)
    AND outbox.id > lost.id AND outbox.due_at IS NOT NULL AND CAST(outbox.body AS text) ~ '"buttons":\s*\[\s*\{'
