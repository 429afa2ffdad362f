"""The conversation: its page, its transcript and inbox, and the way from a browser into it."""
