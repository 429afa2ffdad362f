-- A list reads a person's repeats, and now also their single reminders from another time zone.
DROP INDEX tasks_repeating;
CREATE INDEX tasks_with_a_time ON tasks (assignee_id, status) WHERE time IS NOT NULL;
