-- Done puts a snooze aside, and Undo brings it back.
ALTER TABLE alarms ADD COLUMN shelved_snooze timestamptz, ADD COLUMN shelved_for date, ADD COLUMN snoozed_at timestamptz;

-- The web list shows a snooze, so open pages must hear when one begins or ends.
CREATE OR REPLACE TRIGGER wake_browsers AFTER UPDATE OF rang_on, snoozed_until ON alarms
FOR EACH ROW WHEN ((OLD.rang_on, OLD.snoozed_until) IS DISTINCT FROM (NEW.rang_on, NEW.snoozed_until))
EXECUTE FUNCTION wake_browsers('person_id');

-- A list reads a person's repeats, and now also their single reminders from another time zone.
DROP INDEX tasks_repeating;
CREATE INDEX tasks_with_a_time ON tasks (assignee_id, status) WHERE time IS NOT NULL;
