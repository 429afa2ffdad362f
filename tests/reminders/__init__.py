"""Lists, changes, reminders and digests."""
