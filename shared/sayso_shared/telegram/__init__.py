"""The client for Telegram's Bot API, which the services share."""
