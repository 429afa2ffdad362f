-- open_rings: remember the message in which each reminder has rung.
INSERT INTO open_rings (task_id, message_id, chat_id, presentation_id)
SELECT * FROM json_to_recordset(:rings) AS ring (task_id uuid, message_id uuid, chat_id bigint, presentation_id uuid)
