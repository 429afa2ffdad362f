"""Host name lookups that calls share."""

import time
from collections import defaultdict
from typing import Any

import gevent
from gevent.lock import Semaphore
from gevent.resolver.thread import Resolver

LOOKUP_SECONDS = 1.0


class SharingResolver(Resolver):
    """A resolver that reuses each result for a moment.

    A crowd opens hundreds of connections, and each would otherwise queue for a thread.
    """

    def __init__(self) -> None:
        super().__init__()
        self._locks: defaultdict[str, Semaphore] = defaultdict(Semaphore)
        self._results: dict[str, tuple[float, Any]] = {}

    def getaddrinfo(self, *args: Any, **kwargs: Any) -> Any:
        question = repr((args, kwargs))
        with self._locks[question]:
            good_until, result = self._results.get(question, (0.0, None))
            if time.monotonic() > good_until:
                try:
                    result = super().getaddrinfo(*args, **kwargs)
                except OSError as error:  # Shared too, or each caller in turn would wait for the same slow failure.
                    result = error
                self._results[question] = time.monotonic() + LOOKUP_SECONDS, result
        if isinstance(result, OSError):
            raise result
        return result


def share_lookups() -> None:
    """Have this thread's greenlets share their lookups from now on."""
    hub: Any = gevent.get_hub()
    if not isinstance(hub.resolver, SharingResolver):
        hub.resolver = SharingResolver()
