"""The ingress: stores what Telegram and agents send, and serves the calendar feeds and the health checks."""
