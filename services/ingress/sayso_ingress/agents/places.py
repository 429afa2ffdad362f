"""Limits the calls in progress, so that agents leave connections for Telegram and for each other."""

import contextlib
from collections import Counter
from collections.abc import Iterator

from sayso_shared.agents.submissions import Rejected

# Enough to wait for every open request, beside the waits that a client gave up and that have yet to run out.
MOST_FOR_ONE_AGENT = 100


class Places:
    """The places for agents' calls in one process."""

    def __init__(self, most: int) -> None:
        self._free = most
        self._taken: Counter[str] = Counter()

    @contextlib.contextmanager
    def take(self, token: str) -> Iterator[None]:
        """Hold a place for a call with this token, or reject the call. The token need not have been checked."""
        if self._taken[token] >= MOST_FOR_ONE_AGENT:
            message = f"An agent may have {MOST_FOR_ONE_AGENT} calls in progress at once."
            raise Rejected("too_many_calls", message, retry_after=1)
        if not self._free:
            raise Rejected("busy", "Sayso has no room for another call. Try again in a moment.", retry_after=5)
        self._free -= 1
        self._taken[token] += 1
        try:
            yield
        finally:
            self._free += 1
            self._taken[token] -= 1
            if not self._taken[token]:
                del self._taken[token]
