"""Limits the requests that are refused. They are not stored, so the limit on new requests cannot count them."""

import contextlib
import math
import time
from collections.abc import Iterator

from werkzeug.exceptions import HTTPException

from sayso_shared.agents.submissions import Rejected

TOO_MANY = "Too many of this agent's requests have been refused in the last minute."


class Refusals:
    """Counts each agent's refused requests in one process, for a minute from the first. A limit of 0 is none."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._minutes: dict[int, tuple[float, int]] = {}
        """When each agent's minute ends, and how many refusals it has had so far."""

    @contextlib.contextmanager
    def counted(self, agent_id: int) -> Iterator[None]:
        """Count a refusal that the block raises. Past the limit, reject the call without running the block."""
        ends_at, count = self._minute_of(agent_id)
        if 0 < self._per_minute <= count:
            raise Rejected("rate_limited", TOO_MANY, retry_after=math.ceil(ends_at - time.monotonic()))
        try:
            yield
        except (Rejected, HTTPException):
            ends_at, count = self._minute_of(agent_id)
            self._minutes[agent_id] = ends_at, count + 1
            raise

    def _minute_of(self, agent_id: int) -> tuple[float, int]:
        now = time.monotonic()
        ends_at, count = self._minutes.get(agent_id, (now, 0))
        return (ends_at, count) if now < ends_at else (now + 60, 0)
