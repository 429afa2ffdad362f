"""Finds the chats in which a request can be shown."""

import datetime
from collections.abc import Sequence
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, select

from sayso.actions import Person
from sayso_runtime.timers.announcing import CHANNELS
from sayso_shared.chat.proposals import Asker
from sayso_shared.db.tables import chats, people
from sayso_shared.logs import log
from sayso_shared.people.zones import is_known_zone
from sayso_shared.plugin_host.contracts import Authority, plugin_ids
from sayso_shared.plugin_host.registry import Registry

# The condition on a chat, joined with its person, that a message to it will arrive.
IS_REACHABLE = people.c.active & chats.c.address.is_not(None) & ~chats.c.blocked
REACHABLE = (
    select(*chats.c["id", "channel", "person_id"], *people.c["name", "timezone", "role", "revoked"])
    .join_from(chats, people)
    .where(IS_REACHABLE)
    .order_by(chats.c.id)
)


class Receiver(NamedTuple):
    """One of a request's receivers, in one of their chats."""

    chat_id: int
    authority: Authority
    asker: Asker


def read_receivers(
    connection: Connection, registry: Registry, now: datetime.datetime, person_ids: Sequence[int]
) -> list[Receiver]:
    """Return the chats in which these people can be reached, with each person's preferred one first."""
    receivers = []
    for row in connection.execute(REACHABLE.where(people.c.id.in_(person_ids))):
        if not is_known_zone(row.timezone):  # That must not keep a request from its other receivers.
            log.error("unknown_timezone", person=row.person_id)
            continue
        authority = Authority(True, row.role, row.channel, row.revoked, row.person_id)
        plugins = plugin_ids(registry.catalog(authority))
        person = Person(row.timezone, now.astimezone(ZoneInfo(row.timezone)), plugins, row.person_id, row.name)
        receivers.append(Receiver(row.id, authority, Asker(row.person_id, None, person)))
    return sorted(receivers, key=lambda receiver: CHANNELS.index(receiver.authority.channel))
