-- Voids the open requests that a person's loss of access leaves with no sender who may ask, or no receiver who can
-- answer. Their taps would be refused anyway, but the others would wait for days, and enabling would reopen them.
CREATE FUNCTION void_stranded_requests() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    -- The trigger's argument names the column that holds the person. A change to a plugin has none.
    person bigint := CASE WHEN TG_NARGS > 0 THEN to_jsonb(NEW) ->> TG_ARGV[0] END;
BEGIN
    UPDATE requests SET state = 'void', cause = CASE WHEN sender_id = person THEN 'no_sender' ELSE 'no_receiver' END
    WHERE state = 'open' AND CASE
        WHEN sender_id = person THEN NOT may_still_ask(id)
        WHEN person = ANY (receiver_ids) THEN NOT EXISTS (SELECT FROM people WHERE id = ANY (receiver_ids) AND active)
    END;
    -- What they asked may have been accepted already, and now wait for a second approval.
    UPDATE requests SET state = 'void', cause = 'no_sender'
    WHERE state = 'open' AND kind = 'approval' AND NOT may_still_ask(id);
    -- An agent's request has one receiver, who may have lost the right to what it asks.
    UPDATE requests SET state = 'void', cause = 'no_receiver'
    WHERE state = 'open' AND kind = 'agent' AND (person IS NULL OR person = ANY (receiver_ids)) AND EXISTS (
        SELECT FROM request_copies AS copy JOIN proposals ON proposals.id = copy.proposal_id, people
        WHERE copy.request_id = requests.id AND people.id = ANY (requests.receiver_ids) AND active AND (
            role <> ALL (roles) OR permissions && revoked
            OR 'plugin:' || requests.plugin || ':use' = ANY (permissions) AND NOT EXISTS (
                SELECT FROM installed_plugins
                WHERE id = requests.plugin AND (for_everybody OR role = 'admin' OR people.id = ANY (user_ids))
            )
        )
    );
    RETURN NULL;
END $$;

CREATE TRIGGER void_stranded_requests AFTER UPDATE OF active, role, revoked ON people
FOR EACH ROW EXECUTE FUNCTION void_stranded_requests('id');

CREATE TRIGGER void_stranded_requests AFTER UPDATE OF address ON chats
FOR EACH ROW WHEN (NEW.address IS NULL) EXECUTE FUNCTION void_stranded_requests('person_id');

CREATE TRIGGER void_stranded_requests AFTER UPDATE OF for_everybody, user_ids OR DELETE ON installed_plugins
FOR EACH ROW EXECUTE FUNCTION void_stranded_requests();
