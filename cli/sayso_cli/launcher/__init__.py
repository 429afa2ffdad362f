"""Runs the services: all of them under supervision, or one alone."""
