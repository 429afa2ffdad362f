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
from sayso_shared.plugin_host.contracts import Authority, RegisteredPlugin
from sayso_shared.records import record

STORE_LOADS = load_sql(__file__, "store_loads")
CHECK_LOADS = load_sql(__file__, "check_loads")


@record
class Load:
    """What a load receipt records: which turn loaded which build of a plugin, under which nonce."""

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
    """What the check of a load receipt found."""

    is_current: bool
    """Whether the lease holds and no new input has come."""
    matches: bool
    """Whether the load receipt is active, unexpired, and says the same in every part."""
    authority: Authority
    """What decides the person's permissions, as it is now."""


class Loads(Protocol):
    """A store of load receipts."""

    def store(self, load: Load) -> bool: ...

    def check(self, load: Load) -> Checked: ...


class StoredLoads:
    """Load receipts in Postgres."""

    def __init__(self, db: Database) -> None:
        self._store = Batcher(partial(store_loads, db), key=lambda load: load.chat_id)
        self._check = Batcher(partial(check_loads, db), key=lambda load: load.chat_id)

    def store(self, load: Load) -> bool:
        return self._store.until_stored(load)

    def check(self, load: Load) -> Checked:
        return self._check.until_stored(load)


@dataclass
class LoadsInMemory:
    """One step's load receipt, kept in memory."""

    authority: Authority
    load: Load | None = None

    def store(self, load: Load) -> bool:
        self.load = load
        return True

    def check(self, load: Load) -> Checked:
        return Checked(is_current=True, matches=load == self.load, authority=self.authority)


def store_loads(db: Database, loads: Sequence[Load]) -> list[bool]:
    """Store load receipts. Return False for each turn that is overtaken, whose second call would be wasted."""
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
