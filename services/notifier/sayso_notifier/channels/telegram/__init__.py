"""Delivers messages to Telegram."""
