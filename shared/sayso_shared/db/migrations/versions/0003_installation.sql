CREATE TABLE installation (
    id UUID NOT NULL,
    clock_read_at TIMESTAMPTZ DEFAULT now() NOT NULL,
    clock_leapt_from TIMESTAMPTZ,
    clock_leapt_at TIMESTAMPTZ,
    CONSTRAINT installation_pkey PRIMARY KEY (id)
);

-- An installation that is in use is named after the moment when its first person was added. Its older backups hold
-- that moment too, so restoring one of them gives the same identity as the upgrade did.
INSERT INTO installation (id)
VALUES (coalesce(
    (SELECT CAST(left(encode(sha256(timestamptz_send(created_at)), 'hex'), 32) AS uuid) FROM people ORDER BY id LIMIT 1),
    gen_random_uuid()
));
