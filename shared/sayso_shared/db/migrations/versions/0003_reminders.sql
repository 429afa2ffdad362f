-- Done puts a snooze aside, and Undo brings it back.
ALTER TABLE alarms ADD shelved_snooze timestamptz, ADD shelved_for timestamp, ADD snoozed_at timestamptz;
