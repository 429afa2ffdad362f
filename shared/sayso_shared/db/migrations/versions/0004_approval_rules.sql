-- A rule has a second person approve what it covers: a plugin's proposals, or one action's, and with them every
-- proposal that needs one of its permissions. `revision` takes a new random value at every change.
CREATE TABLE approval_rules (
    target TEXT NOT NULL,
    permissions TEXT[] NOT NULL,
    approver_ids BIGINT[] NOT NULL,
    from_admins BOOLEAN NOT NULL,
    revision UUID DEFAULT gen_random_uuid() NOT NULL,
    CONSTRAINT approval_rules_pkey PRIMARY KEY (target)
);

CREATE FUNCTION announce_approval_rules() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NOTIFY sayso_approval_rules;
    RETURN NULL;
END $$;

CREATE TRIGGER announce_approval_rules AFTER INSERT OR UPDATE OR DELETE ON approval_rules
FOR EACH STATEMENT EXECUTE FUNCTION announce_approval_rules();
