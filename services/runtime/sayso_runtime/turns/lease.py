"""Guards the few writes that a turn makes ahead of its outcome."""

import contextlib
from collections.abc import Iterator

from sqlalchemy import Connection, func, select

from sayso_runtime.turns.turn import Turn
from sayso_shared.db.database import Database
from sayso_shared.db.tables import chats


class LeaseLost(Exception):
    """Raised when a turn no longer holds its chat, which another worker will answer."""


@contextlib.contextmanager
def under_lease(db: Database, turn: Turn) -> Iterator[Connection]:
    """Open a transaction for a write that is safe to repeat, or raise LeaseLost."""
    held = select(chats.c.id).where(
        chats.c.id == turn.id,
        chats.c.lease_generation == turn.lease_generation,
        chats.c.lease_owner.is_not(None),
        chats.c.due_at > func.now(),
    )
    with db.begin() as connection:
        if connection.scalar(held.with_for_update(key_share=True)) is None:
            raise LeaseLost
        yield connection
