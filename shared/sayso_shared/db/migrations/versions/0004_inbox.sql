-- Tells the open web pages of a request's people that their inboxes have changed.
CREATE FUNCTION wake_inboxes() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    PERFORM pg_notify('sayso_web', chats.id || ' inbox')
    FROM people
    JOIN chats ON chats.channel = 'web' AND chats.address = people.id::text
    WHERE people.id = ANY (NEW.receiver_ids || NEW.sender_id) AND people.signed_in_at IS NOT NULL;
    RETURN NULL;
END $$;

CREATE TRIGGER wake_inboxes AFTER INSERT OR UPDATE OF state ON requests FOR EACH ROW EXECUTE FUNCTION wake_inboxes();
