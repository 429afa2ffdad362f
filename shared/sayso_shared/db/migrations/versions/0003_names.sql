-- A person can be renamed, and their open pages show their name.
CREATE OR REPLACE TRIGGER wake_browsers AFTER UPDATE OF name, active, role, revoked, timezone ON people
FOR EACH ROW EXECUTE FUNCTION wake_browsers('id');
