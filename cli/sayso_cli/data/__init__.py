"""Portable exports and full backups. docs/exports.md and docs/backups.md describe their formats."""
