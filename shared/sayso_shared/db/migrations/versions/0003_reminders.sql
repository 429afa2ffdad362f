-- Done puts a snooze aside, and Undo brings it back.
ALTER TABLE alarms ADD COLUMN shelved_snooze timestamptz, ADD COLUMN shelved_for date, ADD COLUMN snoozed_at timestamptz;
