"""Installed plugins: their archives, their grants and settings, and the child processes that they run in."""
