"""Calls the actions that a timer triggers, and gathers what they say for a chat where the person will see it."""

import datetime
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, Row, Select, func, select

from sayso.actions import Answer, Person, Trigger
from sayso.todos import Ring, Todo
from sayso_runtime.drafts.plugin_caller import PluginCaller, Refusal
from sayso_runtime.timers.ring_messages import say_rings
from sayso_shared.chat.messages import Message
from sayso_shared.chat.proposals import Asker
from sayso_shared.chat.replies import Replies, queue_replies
from sayso_shared.chat.shortcuts import Shortcuts
from sayso_shared.chat.sights import source_of
from sayso_shared.db.database import as_parameter, load_sql
from sayso_shared.db.tables import chats, people
from sayso_shared.logs import log
from sayso_shared.plugin_host.contracts import Authority, Catalog, Contract, contracts_in
from sayso_shared.plugin_host.hosting import Hosting
from sayso_shared.todos.store import StoredTodos

OPEN_RINGS = load_sql(__file__, "open_rings")
# Telegram comes first, since a browser may be closed.
CHANNELS = "telegram_private", "web"
# The ids, by channel, of the chats where a person can be reached. Not everybody has ever opened their web chat.
OPEN_CHATS = (
    select(func.json_object_agg(chats.c.channel, chats.c.id))
    .where(chats.c.person_id == people.c.id, chats.c.address.is_not(None), ~chats.c.blocked)
    .where((chats.c.channel != "web") | people.c.signed_in_at.is_not(None))
    .scalar_subquery()
)
# What a timer raises if its row, its todo or its person's time zone makes no sense.
UNREADABLE = ValueError, LookupError, OverflowError, TypeError, OSError


def with_recipient(query: Select[*tuple[Any, ...]]) -> Select[*tuple[Any, ...]]:
    """Return the query, which must join `people`, with the columns that `announce` needs."""
    person = (
        people.c.id.label("recipient_id"),
        people.c.timezone.label("zone"),
        *people.c["name", "active", "role", "revoked"],
    )
    return query.add_columns(*person, OPEN_CHATS.label("open_chats"))


@dataclass(frozen=True)
class Announcement:
    """What one plugin has to say in one chat."""

    chat_id: int
    catalog: Catalog
    asker: Asker
    plugin: str
    answer: Answer
    todo: Todo | None
    """The reminder that this announcement rings, if it is a ring."""


class Outlet(NamedTuple):
    """The chat in which a timer's message reaches a person, their catalog there, and the actions that it triggers."""

    chat_id: int
    catalog: Catalog
    contracts: list[Contract]


class Announcer:
    """The announcements of one batch of timers, gathered until `store` queues them."""

    def __init__(self, connection: Connection, hosting: Hosting, now: datetime.datetime) -> None:
        self._connection = connection
        self._hosting = hosting
        self._now = now
        self.notices: defaultdict[int, Replies] = defaultdict(Replies)
        """What Sayso itself has to say, by chat."""
        self._gathered: defaultdict[tuple[int, str], list[Announcement]] = defaultdict(list)

    def find_outlet(self, trigger: Trigger, row: Row[*tuple[Any, ...]]) -> Outlet | None:
        """Return the person's first open chat that allows any of the trigger's actions."""
        for channel in _open_channels(row):
            catalog = self._hosting.registry.catalog(
                Authority(row.active, row.role, channel, row.revoked, row.recipient_id)
            )
            if contracts := [each for each in contracts_in(catalog) if each.action.trigger == trigger]:
                return Outlet(row.open_chats[channel], catalog, contracts)
        return None

    def announce(self, trigger: Trigger, row: Row[*tuple[Any, ...]], ring: Ring | None = None) -> bool:
        """Run the trigger's actions for the first open chat that allows any. Return whether anything was said."""
        if not (outlet := self.find_outlet(trigger, row)):
            return False
        chat_id, catalog, contracts = outlet
        person = Person(row.zone, self._now.astimezone(ZoneInfo(row.zone)), list(catalog), row.recipient_id, row.name)
        caller = PluginCaller(self._hosting, person, StoredTodos(self._connection, row.recipient_id), row.recipient_id)
        asker, has_spoken = Asker(row.recipient_id, None, person), False
        for contract in contracts:
            plugin = contract.plugin.manifest.id
            try:
                answer = caller.read(contract, {}, ring)
            except Exception as error:  # One bad timer must not hold up everybody's.
                log.error("trigger_failed", plugin=plugin, person=row.recipient_id, error=error)
                continue
            if isinstance(answer, Refusal):
                log.error("trigger_failed", plugin=plugin, person=row.recipient_id, code="refused")
            elif isinstance(answer, Answer):
                announcement = Announcement(chat_id, catalog, asker, plugin, answer, ring.todo if ring else None)
                self._gathered[chat_id, source_of(plugin, contract.action.name)].append(announcement)
                has_spoken = True
        return has_spoken

    def tell(self, row: Row[*tuple[Any, ...]], message: Message | str, source: str = "") -> None:
        """Say this in the person's first open chat, if they have one."""
        if row.active and (channels := _open_channels(row)):
            self.notices[row.open_chats[channels[0]]].say(message, source=source, unasked=True)

    def store(self) -> None:
        """Queue all that was said. The rings of one chat become one message."""
        said = [(id, self._replies(gathered, source)) for (id, source), gathered in self._gathered.items()]
        queue_replies(self._connection, [*said, *self.notices.items()])
        if rings := [ring for chat_id, replies in said for ring in _open_rings(chat_id, replies)]:
            self._connection.execute(OPEN_RINGS, {"rings": as_parameter(rings)})

    def _replies(self, gathered: list[Announcement], source: str) -> Replies:
        first = gathered[0]
        shortcuts = Shortcuts(Replies(), first.catalog, first.asker, self._now)
        if rings := [(each.todo, each.answer) for each in gathered if each.todo]:
            ids = [UUID(todo.id) for todo, _ in rings]
            say_rings(shortcuts, first.plugin, rings, source=source, unasked=True, task_ids=ids)
        else:
            shortcuts.say(first.plugin, first.answer, source=source, unasked=True)
        return shortcuts.replies


def _open_channels(row: Row[*tuple[Any, ...]]) -> list[str]:
    """Return the channels in which the row's person can be reached, the preferred one first."""
    return [channel for channel in CHANNELS if channel in (row.open_chats or ())]


def _open_rings(chat_id: int, replies: Replies) -> list[dict[str, Any]]:
    """Return a row of `open_rings` for each reminder that this message rings, if it has buttons."""
    if not replies.presentations:
        return []
    last, buttons = replies.messages[-1], replies.presentations[0]
    message = {
        "chat_id": chat_id,
        "message_id": last.message_id,
        "presentation_id": buttons.id if buttons.message_id else None,
    }
    return [message | {"task_id": task_id} for task_id in last.task_ids or ()]
