"""Dry turns: what a new person's Sayso would do with a message. They make the two calls, and run and store nothing."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn

from sayso.team import Teammate
from sayso.todos import Todo, TodoList
from sayso_runtime.model.context.building import ContextBuilder
from sayso_runtime.model.load_receipts import LoadsInMemory
from sayso_runtime.model.provider import ModelError, Said, Situation
from sayso_runtime.model.teammates import Roster
from sayso_runtime.model.turn import Invocation, ModelTurn
from sayso_runtime.providers import ChosenProvider
from sayso_runtime.routing import UNSUPPORTED
from sayso_runtime.turns.events import FixedReply
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_runtime.turns.stops import FAILURES
from sayso_runtime.turns.turn import Turn
from sayso_shared.chat.inputs import LONGEST_TEXT, SlashCommand, read_typed
from sayso_shared.ids import new_id
from sayso_shared.logs import log
from sayso_shared.plugin_host.contracts import Authority, Contract
from sayso_shared.plugin_host.hosting import Hosting
from sayso_shared.plugin_host.registry import Registry
from sayso_shared.text import storable

NEW_PERSON = Authority(admitted=True, role="operator", channel="telegram_private", revoked=[])
# The interpreter asks this question before it calls an action, though it knows which one is meant.
_MEANT_BY_QUESTION = {"which_days": ("agenda", "list")}


@dataclass(frozen=True)
class Understood:
    """The action that a message asks for, or else what Sayso would reply."""

    plugin: str | None = None
    action: str | None = None
    input: dict[str, Any] | None = None
    operation: str | None = None
    reply: str = ""
    failure: str | None = None
    """The safe code of what went wrong, if the turn has failed."""

    @classmethod
    def of(cls, contract: Contract, input: dict[str, Any]) -> "Understood":
        operation = "read" if contract.action.effect == "read" else contract.action.operation
        return cls(contract.plugin.manifest.id, contract.action.name, input, operation)


class NoTodos:
    """A `TodoReader` for a person with no todos."""

    def get(self, number: int, *, undated: bool = False) -> None:
        return None

    def get_many(self, numbers: object) -> list[Todo]:
        return []

    def lists(self) -> list[TodoList]:
        return []

    def search(self, **_query: object) -> tuple[list[Todo], int]:
        return [], 0


@dataclass
class _DryTurn(ModelTurn):
    """A model turn that notes the action where a real one would draft it, so that no plugin's code runs."""

    understood: Understood | None = field(default=None, init=False)

    def _draft_action(
        self, contract: Contract, invocation: Invocation, authority: Authority, situation: Situation
    ) -> None:
        self.understood = Understood.of(contract, invocation.input)


class DryTurns:
    """Takes each message as the first of a new person in this time zone, who is alone unless there are `others`."""

    def __init__(self, chosen: ChosenProvider, registry: Registry, timezone: str, others: Sequence[str] = ()) -> None:
        self._provider, self._context = chosen.provider, ContextBuilder(chosen.limits)
        self._hosting = Hosting(registry, _no_database, lambda _: {})
        self._timezone, self._authority = timezone, replace(NEW_PERSON, is_alone=not others)
        self._roster = Roster([Teammate(id, name, timezone) for id, name in enumerate(others, 1)])

    def understand(self, text: str, now: datetime.datetime) -> Understood:
        """Return what the message comes to, if it is sent at this moment. A failure is returned too."""
        if len(text) > LONGEST_TEXT:
            return Understood(reply=UNSUPPORTED["long"])
        if not (text := storable(text).strip()):
            return Understood()
        if isinstance(read_typed(text), SlashCommand):
            return Understood(reply="That is a command, which no model reads.")
        try:
            return self._take(text, now)
        except ModelError as error:
            return Understood(reply=FAILURES[error.code], failure=error.code)
        except Exception as error:
            log.error("turn_raised", error=error)
            return Understood(reply=FAILURES["turn_failed"], failure="turn_failed")

    def _take(self, text: str, now: datetime.datetime) -> Understood:
        who = self._authority
        turn = Turn(0, 1, 1, now, True, 1, 0, 0, new_id(), None, None, 0, self._timezone, who, None, [], [], [])
        outcome, local = TurnOutcome.of(turn, 1), turn.local(now)
        said, parts = Said(text, local.date(), time=local.time()), (self._provider, self._hosting, self._context)
        dry = _DryTurn(
            turn, outcome, [said], [], *parts, LoadsInMemory(who), NoTodos(), teammates=self._roster.find(text)
        )
        dry.run()
        if dry.understood:
            return dry.understood
        shown = [each.body for each in outcome.replies.messages if each.body]
        reply = " ".join(words for message in shown for words in (message.text, message.quote) if words)
        asked = next((each.body.name for each in outcome.events if isinstance(each.body, FixedReply)), "")
        plugin, action = _MEANT_BY_QUESTION.get(asked, ("", ""))
        contract = self._hosting.registry.catalog(who).get(plugin, {}).get(action)
        return replace(Understood.of(contract, {}) if contract else Understood(), reply=reply)


def _no_database() -> NoReturn:
    raise RuntimeError("A dry turn has no database.")
