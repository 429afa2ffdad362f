"""Portable exports and full backups. docs/backups.md describes both formats."""
