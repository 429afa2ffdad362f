-- begin_sends: record that a send begins, for each delivery that had to wait after its claim.
UPDATE outbox SET sending = true
FROM json_to_recordset(:leases) AS lease (chat_id bigint, id bigint, lease_generation bigint)
WHERE (outbox.chat_id, outbox.id, outbox.lease_generation) = (lease.chat_id, lease.id, lease.lease_generation)
RETURNING outbox.id
