"""Ids that are made before their row exists."""

import secrets
import time
from uuid import UUID


def new_id() -> UUID:
    """Return a version 7 UUID. It starts with the time, so new rows land together in an index; 74 bits are random."""
    milliseconds = time.time_ns() // 1_000_000
    random = secrets.randbits(74)
    return UUID(int=milliseconds << 80 | 7 << 76 | (random >> 62) << 64 | 2 << 62 | random & (2**62 - 1))
