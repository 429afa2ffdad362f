-- A plugin can name events that make its open previews stale. Such a proposal keeps a baseline: for each of those
-- events, a value that the event changes, as it was before the preview was drawn.
ALTER TABLE proposals ADD COLUMN baseline JSONB;
CREATE INDEX proposals_with_baseline ON proposals (chat_id, plugin) WHERE baseline IS NOT NULL;

CREATE TRIGGER baseline_is_immutable BEFORE UPDATE OF baseline ON proposals
FOR EACH ROW EXECUTE FUNCTION refuse_change();

-- The present value for every event. Callers learn that an account has changed, and not what it holds.
-- An unknown outcome may have been a success, so it counts as one.
CREATE FUNCTION current_baseline(of_plugin text, of_person bigint) RETURNS jsonb LANGUAGE sql SECURITY DEFINER AS $$
    SELECT jsonb_build_object(
        'settings', (SELECT generation FROM installed_plugins WHERE id = of_plugin),
        'account', (
            SELECT encode(sha256(convert_to(concat(CAST(settings AS jsonb), secrets), 'UTF8')), 'hex')
            FROM plugin_accounts
            WHERE plugin_id = of_plugin AND person_id = of_person
        ),
        'timezone', (SELECT timezone FROM people WHERE id = of_person),
        'success', extract(epoch FROM max(attempts.finished_at)),
        'running', bool_or(attempts.finished_at IS NULL)
    )
    FROM chats
    JOIN proposals ON proposals.chat_id = chats.id AND proposals.plugin = of_plugin AND proposals.baseline IS NOT NULL
    JOIN attempts ON attempts.proposal_id = proposals.id AND attempts.state <> 'failed_safe'
    WHERE chats.person_id = of_person
$$;

-- The reason why a preview with this baseline is stale, or null if it is not.
CREATE FUNCTION find_staleness(baseline jsonb, of_plugin text, of_person bigint) RETURNS text
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    present jsonb;
BEGIN
    -- A tap in the person's other chat may be queuing an attempt that cannot be seen yet. To wait for it could deadlock.
    IF baseline ? 'success' AND NOT pg_try_advisory_xact_lock(hashtext('sayso tap ' || of_plugin || ' ' || of_person)) THEN
        RETURN 'running';
    END IF;
    present := current_baseline(of_plugin, of_person);
    IF baseline ? 'success' AND present -> 'running' = 'true' THEN
        RETURN 'running';
    END IF;
    RETURN (SELECT min(key) FROM jsonb_each(baseline) WHERE value <> present -> key);
END
$$;
