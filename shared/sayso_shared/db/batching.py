"""Group commit: whatever queued while the last statement ran goes into the next one. A lone item never waits."""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar, cast

import gevent
from gevent.event import AsyncResult, Event

from sayso_shared.db.database import DatabaseUnavailable

T = TypeVar("T")
R = TypeVar("R")

# Transitions join their items to each other by nested loops, which is only cheap for small batches.
LARGEST_BATCH = 100
# How long a process counts as busy after a statement that served several items.
BUSY_SECONDS = 0.1
# The longest that a busy process, which may never run out of other work, puts a statement off.
LONGEST_GATHERING = 0.02


class Gatherer:
    """Lets a busy process gather more items for a statement, most of whose cost is the same for one as for many."""

    def __init__(self) -> None:
        self._busy_until = 0.0

    def note(self, items: int) -> None:
        """Note how many items a statement has served. More than one shows that the process is busy."""
        if items > 1:
            self._busy_until = time.monotonic() + BUSY_SECONDS

    def gather(self) -> None:
        """If the process is busy, let it first do whatever else it can do at once, which may bring more items."""
        if time.monotonic() < self._busy_until:
            with gevent.Timeout(LONGEST_GATHERING, False):
                gevent.idle()


class Batcher(Generic[T, R]):
    """Turns a transition over a list into a call for one item.

    The transition returns one result for each item, in order. Items with the same key never share a batch, since one
    statement cannot change a row twice; they keep their order.
    """

    def __init__(self, transition: Callable[[Sequence[T]], Sequence[R]], key: Callable[[T], Hashable]) -> None:
        self._transition = transition
        self._key = key
        self._waiting: list[tuple[Hashable, T, AsyncResult[R]]] = []
        self._arrived = Event()
        self._gatherer = Gatherer()
        gevent.spawn_raw(self._drain_forever)  # A new greenlet for each batch would cost more than all the rest.

    def __call__(self, item: T) -> R:
        result: AsyncResult[R] = AsyncResult()
        self._waiting.append((self._key(item), item, result))
        self._arrived.set()
        return cast(R, result.get())

    def until_stored(self, item: T) -> R:
        """Return the item's result, and wait out any outage so that finished work is not done again.

        The job's deadline bounds the wait.
        """
        while True:
            try:
                return self(item)
            except DatabaseUnavailable:
                gevent.sleep(0.25)

    def _drain_forever(self) -> None:
        while self._arrived.wait():
            while self._waiting:
                self._gatherer.gather()
                batch = self._take()
                self._commit(batch)
                self._gatherer.note(len(batch))
            self._arrived.clear()

    def _take(self) -> list[tuple[T, AsyncResult[R]]]:
        """Remove the next batch from the waiting items, and return it."""
        batch: dict[Hashable, tuple[T, AsyncResult[R]]] = {}
        later = []
        for key, item, result in self._waiting:
            if len(batch) == LARGEST_BATCH or key in batch:
                later.append((key, item, result))
            else:
                batch[key] = item, result
        self._waiting = later
        return list(batch.values())

    def _commit(self, batch: list[tuple[T, AsyncResult[R]]]) -> None:
        try:
            results = list(zip(batch, self._transition([item for item, _ in batch]), strict=True))
        except (Exception, gevent.Timeout) as error:  # If this greenlet died, every later caller would wait for ever.
            if len(batch) == 1 or isinstance(error, DatabaseUnavailable | gevent.Timeout):
                for _, result in batch:
                    result.set_exception(error)
            else:  # One bad item must not fail its neighbours.
                for entry in batch:
                    self._commit([entry])
        else:
            for (_, result), value in results:
                result.set(value)
