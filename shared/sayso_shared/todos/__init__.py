"""Stored todos, their alarms and their calendar."""
