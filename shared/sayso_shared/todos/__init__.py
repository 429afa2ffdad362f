"""Stored todos: reading and searching them, and writing them as a calendar."""
