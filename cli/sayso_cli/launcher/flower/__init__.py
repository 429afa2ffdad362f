"""Flower, read-only, showing Sayso's real work. Do not import this package under gevent's patches."""

from sayso_cli.launcher.flower.server import main

__all__ = ["main"]
