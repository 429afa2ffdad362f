"""Postgres: connections, group commit, tables, grants and migrations."""
