"""Calls the actions that a timer triggers, and gathers what they say."""

import datetime
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, Row, Select, select, true

from sayso.actions import Answer, Person, Trigger
from sayso.todos import Ring
from services.runtime.drafts.host import Host
from shared.database import as_parameter
from shared.hosting import Hosting
from shared.logs import log
from shared.proposals import Asker
from shared.registry import Authority
from shared.shortcuts import Shortcuts
from shared.speech import SPEAK, Speech
from shared.tables import chats, people
from shared.todos import StoredTodos

# Telegram if it can be written to, since a browser may be closed.
CHAT = (
    select(chats.c.id, chats.c.channel)
    .where(chats.c.person_id == people.c.id, chats.c.address.is_not(None))
    .order_by(chats.c.blocked, chats.c.channel)
    .limit(1)
    .lateral()
)


def with_listener(query: Select[*tuple[Any, ...]]) -> Select[*tuple[Any, ...]]:
    """Adds what `announce` needs to a query that has `people`."""
    person = people.c.id.label("listener"), people.c.timezone.label("zone"), *people.c["active", "role", "revoked"]
    return query.add_columns(*person, CHAT.c.id.label("chat_id"), CHAT.c.channel).join(CHAT, true())


class Announcer:
    def __init__(self, connection: Connection, hosting: Hosting, now: datetime.datetime) -> None:
        self._connection = connection
        self._hosting = hosting
        self._now = now
        self._speakers: list[dict[str, Any]] = []

    def announce(self, trigger: Trigger, row: Row[*tuple[Any, ...]], ring: Ring | None = None) -> None:
        catalog = self._hosting.registry.catalog(Authority(row.active, row.role, row.channel, row.revoked))
        person = Person(row.zone, self._now.astimezone(ZoneInfo(row.zone)), list(catalog))
        host = Host(self._hosting, person, StoredTodos(self._connection, row.listener))
        for plugin, contracts in catalog.items():
            for contract in (each for each in contracts.values() if each.action.trigger == trigger):
                speech = Speech()
                try:
                    if isinstance(answer := host.answer(contract, {}, ring), Answer):
                        Shortcuts(speech, catalog, Asker(row.listener, None, person), self._now).say(
                            plugin, answer, unasked=True
                        )
                        self._speakers.append({"chat_id": row.chat_id, "speech": speech})
                except Exception as error:  # One bad timer must not hold up everybody's.
                    log.error("trigger_failed", plugin=plugin, person=row.listener, error=error)

    def store(self) -> None:
        if self._speakers:
            self._connection.execute(SPEAK, {"speakers": as_parameter(self._speakers)})
