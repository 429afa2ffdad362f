-- clear_copies: queue the clearing of each tapped copy's buttons. The notifier skips the copy that it knows as the
-- message itself, which the tap's result will change.
INSERT INTO outbox (chat_id, message_id, copy_id, verb, due_at)
SELECT *, 'clear', now() FROM json_to_recordset(:copies) AS tapped (chat_id bigint, message_id uuid, copy_id text)
RETURNING chat_id
