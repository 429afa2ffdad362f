"""Drives the runtime's drafting as a model's second call does, with no stores."""

import datetime
from types import SimpleNamespace
from uuid import uuid4

from sayso import Person, TodoList
from sayso_plugins import BUILT_IN
from sayso_runtime.drafts.drafting import Drafting
from sayso_runtime.drafts.plugin_caller import PluginCaller
from sayso_runtime.drafts.shaping import Given, draft_input
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_shared.plugin_host.contracts import Authority
from sayso_shared.plugin_host.hosting import Hosting
from sayso_shared.plugin_host.registry import Registry

NOW = datetime.datetime(2030, 1, 7, 9, tzinfo=datetime.UTC)  # A Monday.
FRIDAY = "2030-01-11"


class Desk:
    """One person's drafts. `lists` are the names of the lists that they have, and `saved` their todos."""

    def __init__(self, off=(), revoked=(), lists=(), saved=()):
        self.registry = Registry(BUILT_IN, off)
        self.catalog = self.registry.catalog(Authority(True, "operator", "web", list(revoked)))
        todos = SimpleNamespace(lists=lambda: [TodoList(name, name) for name in lists])
        todos.get_many = lambda numbers: [todo for todo in saved if todo.number in numbers]
        todos.get = lambda number, **_: next(iter(todos.get_many([number])), None)
        todos.search = lambda **_: (list(saved), len(saved))
        self._caller = PluginCaller(
            Hosting(self.registry, None, None), Person("UTC", NOW, list(self.catalog)), todos, 1
        )
        self.draft = None

    def call(self, action, *, words="", revises=False, unset=(), **input):
        """Returns Sayso's last message, as one text with its buttons."""
        plugin, _, name = action.partition(".")
        contract, drafts = self.catalog[plugin][name], [self.draft] if self.draft else []
        turn = SimpleNamespace(
            person_id=1, conversation_id=uuid4(), now=NOW, timezone="UTC", latest_draft_state=None, events=[]
        )
        outcome = TurnOutcome(1, 1, 1, 1, 1, 0, turn.conversation_id)
        drafting = Drafting(turn, outcome, self.catalog, self._caller)
        given = Given(input, unset, self.draft.name if revises and self.draft else None, is_from_model=True)
        draft_input(drafting, contract, given, drafts, words, about=())
        self.draft = outcome.drafts[-1] if outcome.drafts else self.draft
        shown = [each.body for each in outcome.replies.messages if each.verb == "send"]
        lines = [shown[0].title, shown[0].text, *(f"{a}: {b}" for part in shown for a, b in part.fields)]
        buttons = " ".join(f"[{button.label}]" for button in shown[-1].buttons)
        return "\n".join(filter(None, [*lines, shown[-1].quote, buttons]))

    def add(self, *items, **fields):
        items = [{"description": item} if isinstance(item, str) else item for item in items]
        return self.call("lists.propose_add", **({"items": items} if items else {}), **fields)

    @property
    def items(self):
        return self.draft.fields["items"]
