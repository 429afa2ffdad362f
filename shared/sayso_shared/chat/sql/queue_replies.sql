-- queue_replies: store what Sayso says outside a turn or an attempt.
WITH recipient AS (
    SELECT chat_id, 0 AS revision, replies FROM json_to_recordset(:recipients) AS recipient (chat_id bigint, replies json)
),
{store_replies}
SELECT count(*) FROM recipient
