"""Load receipts, which tie a turn's second call to what its first call loaded."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol, Self
from uuid import UUID

from sayso.hashes import hash_text
from sayso_runtime.turns.turn import Turn
from sayso_shared.db.batching import Batcher
from sayso_shared.db.database import Database, load_sql
from sayso_shared.plugin_host.registry import Authority, RegisteredPlugin

STORE_LOADS = load_sql(__file__, "store_loads")
CHECK_LOADS = load_sql(__file__, "check_loads")


@dataclass(frozen=True)
class Load:
    chat_id: int
    lease_generation: int
    conversation_id: UUID
    revision: int
    plugin: str
    build_digest: str
    schema_digest: str
    nonce_hash: str

    @classmethod
    def of(cls, turn: Turn, plugin: RegisteredPlugin, nonce: str) -> Self:
        identity = plugin.manifest.id, plugin.build_digest, plugin.schema_digest
        return cls(turn.id, turn.lease_generation, turn.conversation_id, turn.revision, *identity, hash_text(nonce))


class Checked(NamedTuple):
    is_current: bool
    """The lease holds and no new input has come."""
    matches: bool
    """The receipt is active, unexpired, and says the same in every part."""
    authority: Authority


class Loads(Protocol):
    def store(self, load: Load) -> bool: ...

    def check(self, load: Load) -> Checked: ...


class StoredLoads:
    def __init__(self, db: Database) -> None:
        self._store = Batcher(partial(store_loads, db), key=lambda load: load.chat_id)
        self._check = Batcher(partial(check_loads, db), key=lambda load: load.chat_id)

    def store(self, load: Load) -> bool:
        return self._store.until_stored(load)

    def check(self, load: Load) -> Checked:
        return self._check.until_stored(load)


def store_loads(db: Database, loads: Sequence[Load]) -> list[bool]:
    """False where the turn has gone stale, so that a second call would be wasted."""
    stored = {row["chat_id"] for row in db.run(STORE_LOADS, loads=list(loads))}
    return [load.chat_id in stored for load in loads]


def check_loads(db: Database, loads: Sequence[Load]) -> list[Checked]:
    rows = {row["chat_id"]: row for row in db.run(CHECK_LOADS, loads=list(loads))}
    return [
        Checked(
            row["is_current"],
            bool(row["matches"]),
            Authority(row["admitted"], row["role"], row["channel"], row["revoked"], row["person_id"]),
        )
        for row in (rows[load.chat_id] for load in loads)
    ]
