"""gevent's patches, in two steps, so that a launcher can import the services and still see its children exit."""

import importlib

from gevent import config, events, monkey


def patch_for_imports() -> None:
    """Apply all of gevent's patches but those for processes and signals.

    Call it before importing ssl, psycopg or redis, which choose how to wait as they are imported.
    """
    config.track_greenlet_tree = False  # A debugging aid, which copies the stack at every spawn.
    # Sayso needs no gevent plugin, and each patch would read every package's metadata twice to look for one.
    events.notify_and_call_entry_points = events.notify  # type: ignore[attr-defined]
    monkey.patch_all(os=False, signal=False, subprocess=False)
    for module in ("signal", "subprocess", "resolver.thread", "threadpool"):  # Or each service would import its own.
        importlib.import_module(f"gevent.{module}")


def patch_for_serving() -> None:
    """Apply the remaining patches, which hand child processes over to gevent's loop."""
    monkey.patch_os()
    monkey.patch_subprocess()
    monkey.patch_signal()
