-- The web list shows a snooze, so open pages must hear when one begins or ends.
CREATE OR REPLACE TRIGGER wake_browsers AFTER UPDATE OF rang_on, snoozed_until ON alarms
FOR EACH ROW WHEN ((OLD.rang_on, OLD.snoozed_until) IS DISTINCT FROM (NEW.rang_on, NEW.snoozed_until))
EXECUTE FUNCTION wake_browsers('person_id');
