"""Installed plugins on the command line: the admin's consent to them, their settings, and their own commands."""
