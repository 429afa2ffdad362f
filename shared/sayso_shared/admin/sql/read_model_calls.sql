-- read_model_calls: how many calls the latest turns made, and how long they took.
SELECT count(*) AS calls,
    percentile_disc(CAST(:quantiles AS float[])) WITHIN GROUP (ORDER BY (call ->> 'milliseconds')::float / 1000) AS seconds
FROM (SELECT calls FROM context_receipts WHERE created_at > now() - :period ORDER BY created_at DESC LIMIT :most) AS turn,
    json_array_elements(turn.calls) AS call
