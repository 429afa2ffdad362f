"""Groups a conversation's earlier events into exchanges: what the person said, and what came of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sayso_runtime.turns.events import FixedReply, PersonSaid
from sayso_runtime.turns.turn import PastEvent


@dataclass(frozen=True)
class Exchange:
    """A run of the person's messages, and everything that happened until they wrote again."""

    messages: list[PersonSaid] = field(default_factory=list)
    results: list[PastEvent] = field(default_factory=list)

    @property
    def words(self) -> str:
        """The person's own words, with a line for each message."""
        return "\n".join(message.text for message in self.messages if message.text)

    @property
    def excerpt(self) -> str:
        """All that the person forwarded or quoted."""
        return " ".join(message.excerpt for message in self.messages if message.excerpt)

    @property
    def draft_state(self) -> str | None:
        """The present state of the draft that the exchange ended on, if it ended on one."""
        return self.results[-1].draft_state if self.results else None

    def has_reply(self, reply: FixedReply) -> bool:
        return any(result.body == reply for result in self.results)


def group_exchanges(events: Sequence[PastEvent]) -> list[Exchange]:
    """Return the exchanges that the events make up, oldest first."""
    exchanges: list[Exchange] = []
    for event in events:
        if isinstance(event.body, PersonSaid):
            if not exchanges or exchanges[-1].results:
                exchanges.append(Exchange())
            exchanges[-1].messages.append(event.body)
        elif exchanges:
            exchanges[-1].results.append(event)
    return exchanges
