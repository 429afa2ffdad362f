"""Gathers the messages about requests that one transaction sends."""

import datetime
from collections import defaultdict
from dataclasses import dataclass, field

from sqlalchemy import Connection

from sayso_shared.chat.replies import Replies, queue_replies
from sayso_shared.plugin_host.registry import Registry


@dataclass(frozen=True)
class Teller:
    """The gatherer of one transaction's messages, which `store` queues."""

    connection: Connection
    registry: Registry
    now: datetime.datetime
    replies: defaultdict[int, Replies] = field(default_factory=lambda: defaultdict(Replies))
    """What is to be said, by chat."""

    def store(self) -> None:
        queue_replies(self.connection, self.replies.items())
