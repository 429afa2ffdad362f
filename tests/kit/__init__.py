"""A running Sayso, and people who talk to it."""
