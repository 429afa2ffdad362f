"""The ingress: stores what Telegram sends, and serves the calendar feeds and the health checks."""
