"""Exports, imports, backups and restores."""
