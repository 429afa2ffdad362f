-- What an approval covers. The functions that write tasks and lists ask these before they write.
CREATE FUNCTION may_set_reminders(person bigint) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT NOT 'reminder:create:self' = ANY (revoked) FROM people WHERE id = person);
END $$;
