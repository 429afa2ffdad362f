"""What one transaction needs in order to speak of requests, and what it has to say."""

import datetime
from collections import defaultdict
from dataclasses import dataclass, field

from sqlalchemy import Connection

from sayso_shared.chat.replies import QUEUE_REPLIES, Replies
from sayso_shared.db.database import as_parameter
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
        if recipients := [{"chat_id": id, "replies": replies} for id, replies in self.replies.items()]:
            self.connection.execute(QUEUE_REPLIES, {"recipients": as_parameter(recipients)})
