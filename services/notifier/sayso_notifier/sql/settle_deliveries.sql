-- settle_deliveries: record that each delivery has arrived or must wait, if no other worker has taken it since.
-- A finished Telegram row loses its body, which holds button tokens. A web row is announced to the web service.
-- It also says whether any other row is due, which spares the notifier a claim that would find nothing.
WITH settled AS (
    UPDATE outbox
    SET state = result.state,
        lease_owner = NULL,
        due_at = CASE WHEN result.state = 'pending' THEN now() + make_interval(secs => result.retry_in) END,
        sent_at = CASE WHEN result.state = 'sent' THEN now() END,
        external_id = result.external_id,
        unsure = result.unsure,
        sending = false,
        stalled = result.stalled,
        body = CASE WHEN result.state = 'pending' OR result.is_web THEN outbox.body END
    FROM json_to_recordset(:results) AS result (
        chat_id bigint, id bigint, lease_generation bigint, state text, unsure int, external_id text, retry_in float,
        stalled bool, is_web bool
    )
    WHERE (outbox.chat_id, outbox.id, outbox.lease_generation) = (result.chat_id, result.id, result.lease_generation)
    RETURNING outbox.chat_id, outbox.revision, outbox.state, result.is_web
)
SELECT chat_id, revision, CASE WHEN is_web THEN pg_notify('sayso_web', chat_id || ' talk') END,
    (SELECT due_at FROM outbox WHERE due_at <= now() ORDER BY due_at LIMIT 1) IS NOT NULL AS is_more_due
FROM settled WHERE state = 'sent'
