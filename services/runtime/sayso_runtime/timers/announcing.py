"""Calls the actions that a timer triggers, and gathers what they say for a chat where the person will see it."""

import datetime
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, Row, Select, func, select

from sayso.actions import Answer, Person, Trigger
from sayso.todos import Ring, Todo
from sayso_runtime.drafts.plugin_caller import PluginCaller, Refusal
from sayso_shared.chat.proposals import Asker
from sayso_shared.chat.replies import QUEUE_REPLIES, Replies
from sayso_shared.chat.shortcuts import Shortcuts
from sayso_shared.db.database import as_parameter
from sayso_shared.db.tables import chats, people
from sayso_shared.logs import log
from sayso_shared.plugin_host.hosting import Hosting
from sayso_shared.plugin_host.registry import Authority, Catalog
from sayso_shared.todos.store import StoredTodos

# Telegram comes first, since a browser may be closed.
CHANNELS = "telegram_private", "web"
# The ids, by channel, of the chats where a person can be reached. Not everybody has ever opened their web chat.
OPEN_CHATS = (
    select(func.json_object_agg(chats.c.channel, chats.c.id))
    .where(chats.c.person_id == people.c.id, chats.c.address.is_not(None), ~chats.c.blocked)
    .where((chats.c.channel != "web") | people.c.signed_in_at.is_not(None))
    .scalar_subquery()
)
# A message with more rings than this has no buttons, which would fill the screen.
MOST_RINGS_WITH_BUTTONS = 10
# What a timer raises if its row, its todo or its person's time zone makes no sense.
UNREADABLE = ValueError, LookupError, OverflowError, TypeError, OSError


def with_recipient(query: Select[*tuple[Any, ...]]) -> Select[*tuple[Any, ...]]:
    """Return the query, which must join `people`, with the columns that `announce` needs."""
    person = people.c.id.label("recipient_id"), people.c.timezone.label("zone"), *people.c["active", "role", "revoked"]
    return query.add_columns(*person, OPEN_CHATS.label("open_chats"))


@dataclass(frozen=True)
class Announcement:
    """What one plugin has to say in one chat."""

    chat_id: int
    catalog: Catalog
    asker: Asker
    plugin: str
    answer: Answer
    todos: list[Todo]
    """The reminders that this announcement rings."""


class Announcer:
    """The announcements of one batch of timers, gathered until `store` queues them."""

    def __init__(self, connection: Connection, hosting: Hosting, now: datetime.datetime) -> None:
        self._connection = connection
        self._hosting = hosting
        self._now = now
        self._notices: defaultdict[int, Replies] = defaultdict(Replies)
        self._on_time: list[Announcement] = []
        self._late: defaultdict[tuple[int, str], list[Announcement]] = defaultdict(list)

    def announce(self, trigger: Trigger, row: Row[*tuple[Any, ...]], ring: Ring | None = None) -> bool:
        """Run the trigger's actions for the first open chat that allows any. Return whether anything was said."""
        for channel in (each for each in CHANNELS if each in (row.open_chats or ())):
            catalog = self._hosting.registry.catalog(
                Authority(row.active, row.role, channel, row.revoked, row.recipient_id)
            )
            contracts = [
                each for actions in catalog.values() for each in actions.values() if each.action.trigger == trigger
            ]
            if contracts:
                break
        else:
            return False
        person = Person(row.zone, self._now.astimezone(ZoneInfo(row.zone)), list(catalog))
        caller = PluginCaller(self._hosting, person, StoredTodos(self._connection, row.recipient_id), row.recipient_id)
        chat_id, asker, has_spoken = row.open_chats[channel], Asker(row.recipient_id, None, person), False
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
                gathered = self._late[chat_id, plugin] if ring and ring.is_late else self._on_time
                gathered.append(Announcement(chat_id, catalog, asker, plugin, answer, [ring.todo] if ring else []))
                has_spoken = True
        return has_spoken

    def tell(self, row: Row[*tuple[Any, ...]], text: str) -> None:
        """Say this in the person's first open chat, if they have one, in place of what a timer could not say."""
        if row.active and (channel := next((each for each in CHANNELS if each in (row.open_chats or ())), None)):
            self._notices[row.open_chats[channel]].say(text)

    def store(self) -> None:
        """Queue all that was said. The late rings of one chat become one message."""
        announcements = [*map(_as_one, self._late.values()), *self._on_time]
        said = [*((each.chat_id, self._replies(each)) for each in announcements), *self._notices.items()]
        if recipients := [{"chat_id": chat_id, "replies": replies} for chat_id, replies in said]:
            self._connection.execute(QUEUE_REPLIES, {"recipients": as_parameter(recipients)})

    def _replies(self, announcement: Announcement) -> Replies:
        replies, task_ids = Replies(), [UUID(todo.id) for todo in announcement.todos]
        shortcuts = Shortcuts(replies, announcement.catalog, announcement.asker, self._now)
        shortcuts.say(announcement.plugin, announcement.answer, unasked=True, task_ids=task_ids or None)
        return replies


def _as_one(rings: list[Announcement]) -> Announcement:
    """Return one announcement that lists these rings under their todos' numbers, each with buttons of its own."""
    if len(rings) == 1:
        return rings[0]
    named = [(f"#{ring.todos[0].number}", ring.answer) for ring in rings]
    lines = [line for name, answer in named for line in [(name, ""), *answer.lines]]
    shortcuts = [replace(each, label=f"{each.label} {name}") for name, answer in named for each in answer.shortcuts]
    answer = Answer(rings[0].answer.title, lines, shortcuts=shortcuts if len(rings) <= MOST_RINGS_WITH_BUTTONS else ())
    return replace(rings[0], answer=answer, todos=[todo for ring in rings for todo in ring.todos])
