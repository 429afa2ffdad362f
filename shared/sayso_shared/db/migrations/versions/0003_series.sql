-- A todo may ring several times a day, repeat without a time, and have single occurrences skipped or moved.
ALTER TABLE tasks
    ADD later_times time[] DEFAULT '{}' NOT NULL,
    ADD skipped timestamp[] DEFAULT '{}' NOT NULL,
    ADD moved timestamp[] DEFAULT '{}' NOT NULL,
    DROP CONSTRAINT tasks_repeat_has_a_time,
    ADD CONSTRAINT tasks_later_times_follow_time CHECK (later_times = '{}' OR (time < ALL (later_times)) IS TRUE);
ALTER TABLE alarms ADD ring_time time, ADD rang_time time;

-- A list reads a person's repeats, and their single reminders from another time zone.
DROP INDEX tasks_repeating;
CREATE INDEX tasks_with_an_alarm ON tasks (assignee_id, status) WHERE time IS NOT NULL OR repeat IS NOT NULL;

-- The web list shows which ring is due and whether it is snoozed, so open pages must hear when either changes.
CREATE OR REPLACE TRIGGER wake_browsers AFTER UPDATE OF rang_on, rang_time, snoozed_until ON alarms
FOR EACH ROW
WHEN ((OLD.rang_on, OLD.rang_time, OLD.snoozed_until) IS DISTINCT FROM (NEW.rang_on, NEW.rang_time, NEW.snoozed_until))
EXECUTE FUNCTION wake_browsers('person_id');
