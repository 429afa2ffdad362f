"""Keeps libraries from importing optional packages that no service uses."""

import importlib
import sys

# Each library imports the package if it is installed, as it is for the command line or for another dependency.
EXTRAS = {"structlog": "rich", "httpx": "pygments", "redis": "opentelemetry", "kombu.serialization": "yaml"}


def import_without_extras() -> None:
    """Import each library as if its extra were not installed. Whatever needs an extra can still import it later."""
    hidden = set(EXTRAS.values()) - sys.modules.keys()
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None makes an import fail.
    for library in EXTRAS:
        importlib.import_module(library)
    for extra in hidden:
        del sys.modules[extra]
