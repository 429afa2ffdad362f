"""Receives Telegram's updates, by webhook or by polling, and stores them as inputs.

An update arrives in `webhook` or `polling`, is read in `updates`, and is handed to the intake in `handling`.
"""
