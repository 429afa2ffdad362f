"""Plays Telegram and the model on loopback, drives a bot from outside as people would, and measures it."""
