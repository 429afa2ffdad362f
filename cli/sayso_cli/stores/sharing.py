"""How commands share the embedded stores.

The process that starts a store is its owner, and stops it. Others join as guests, and the owner waits for them before
it stops the store. `sayso up` is never a guest, because it has to restart a store that dies.
"""

import math
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from sayso_cli.stores.files import Lock, claim_folder
from sayso_cli.stores.postgres import Postgres
from sayso_cli.stores.redis import Redis
from sayso_cli.stores.server import Server
from sayso_shared.errors import PlainError, TemporaryError
from sayso_shared.settings.groups import CoreSettings

UP_WAITS_FOR_GUESTS_SECONDS = 10
# Long enough for `sayso up` to restart a store, and short enough for a command to say in time that it has not.
GUEST_WAITS_SECONDS = 3.5


class Urls(NamedTuple):
    """The addresses of Postgres and Redis."""

    database: str
    redis: str


@contextmanager
def running(settings: CoreSettings, *, redis: bool = True) -> Iterator[Urls]:
    """Use the stores that the settings name, or else the embedded ones, started for the while if need be.

    With `redis=False` the embedded Redis is not started, and its URL may lead nowhere.
    """
    with ExitStack() as stack:
        for server in _embedded(settings):
            if redis or not isinstance(server, Redis):
                stack.enter_context(_joined_or_started(server))
        yield _urls(settings)


@contextmanager
def reserving(settings: CoreSettings) -> Iterator[None]:
    """Keep a second `sayso up` off the embedded stores."""
    with ExitStack() as stack:
        for server in _embedded(settings):
            claim_folder(server.folder)
            if not stack.enter_context(Lock(server.folder / "up.lock")).take(patience=0.2):
                raise PlainError(f"Sayso is already up on {settings.home}; stop it, or set another SAYSO_HOME.")
        yield


@contextmanager
def owning(settings: CoreSettings) -> Iterator[tuple[Urls, list[Server]]]:
    """Start the embedded stores for `sayso up`, once any command that has them now is done."""
    servers = _embedded(settings)
    with ExitStack() as stack:
        for server in servers:
            claim_folder(server.folder)
            owner = stack.enter_context(Lock(server.folder / "owner.lock"))
            owner.wait(f"Waiting for another Sayso command to finish with the embedded {server.name}.")
            stack.enter_context(_started(server, patience=UP_WAITS_FOR_GUESTS_SECONDS))
        yield _urls(settings), servers


def _embedded(settings: CoreSettings) -> list[Server]:
    """Return an embedded server for each store that the settings give no address for."""
    kinds: list[tuple[type[Server], object]] = [(Postgres, settings.database_url), (Redis, settings.redis_url)]
    return [kind(settings.home) for kind, url in kinds if url is None]


def _urls(settings: CoreSettings) -> Urls:
    return Urls(
        database=settings.database_url.get_secret_value() if settings.database_url else Postgres(settings.home).url,
        redis=settings.redis_url.get_secret_value() if settings.redis_url else Redis(settings.home).url,
    )


@contextmanager
def _joined_or_started(server: Server) -> Iterator[None]:
    """Use a server as a guest if another process owns it, and otherwise start it as its owner.

    Raises a TemporaryError if the owner's server stays down or frozen.
    """
    claim_folder(server.folder)
    deadline = notice_at = time.monotonic() + GUEST_WAITS_SECONDS
    with Lock(server.folder / "owner.lock") as owner, Lock(server.folder / "guests.lock") as guests:
        while not owner.take(patience=0.02):
            # The owner keeps guests out while it stops the store.
            state = server.state() if guests.take(shared=True) else "busy"
            if state == "ready":
                yield
                return
            guests.release()
            if state == "busy":
                if time.monotonic() > notice_at:
                    print(server.explain(state), file=sys.stderr)
                    notice_at = math.inf
                # A busy server may look down for a moment before it is ready.
                deadline = max(deadline, time.monotonic() + 1)
            elif time.monotonic() > deadline:
                raise TemporaryError(server.explain(state))
        with _started(server, patience=math.inf):
            yield


@contextmanager
def _started(server: Server, patience: float) -> Iterator[None]:
    """Run a server meanwhile. Before it is stopped, its guests get `patience` seconds to finish."""
    with Lock(server.folder / "guests.lock") as guests, server:
        try:
            yield
        finally:
            # Held until the store has stopped, so that nobody joins it meanwhile.
            guests.take(patience=patience, notice=f"Waiting for other Sayso commands to finish with {server.name}.")
