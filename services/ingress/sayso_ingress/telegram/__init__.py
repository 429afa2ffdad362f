"""Receives Telegram's updates, by webhook or by polling, and stores them as inputs."""
