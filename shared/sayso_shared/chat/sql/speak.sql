-- speak: store what Sayso says outside a turn or an attempt.
WITH speaker AS (
    SELECT chat_id, 0 AS revision, speech FROM json_to_recordset(:speakers) AS speaker (chat_id bigint, speech json)
),
{store_speech}
SELECT count(*) FROM speaker
