"""Keeps libraries from importing optional packages that no service uses."""

import importlib
import sys

# Each library imports these packages if they are installed, as they are for the command line or for another dependency.
EXTRAS = {
    "structlog": ["rich"],
    "httpx": ["pygments", "zstandard"],
    "redis": ["opentelemetry", "xxhash"],
    "kombu.serialization": ["yaml"],
    "kombu.compression": ["zstandard"],
}


def import_without_extras() -> None:
    """Import each library as if its extras were not installed. Whatever needs an extra can still import it later."""
    hidden = {extra for extras in EXTRAS.values() for extra in extras} - sys.modules.keys()
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None makes an import fail.
    for library in EXTRAS:
        importlib.import_module(library)
    for extra in hidden:
        del sys.modules[extra]
