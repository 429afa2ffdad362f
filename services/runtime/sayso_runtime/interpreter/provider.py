"""Serves the two requests of a turn with the call that the person's wish comes to."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from sayso.calls import Fields
from sayso.host import TodoReader
from sayso.manifest import Manifest
from sayso.todos import Todo
from sayso_runtime.drafts.unsetting import UNSET
from sayso_runtime.interpreter.background import Background
from sayso_runtime.interpreter.conversation import understand
from sayso_runtime.interpreter.drafts import as_call
from sayso_runtime.interpreter.errands import split_steps, split_todos
from sayso_runtime.interpreter.naming import names
from sayso_runtime.interpreter.plugin_questions import read_answer
from sayso_runtime.interpreter.replies import NO_TEAM, ONE_TODO
from sayso_runtime.interpreter.wishes import AGENDA, LISTS, REMINDER, TEAM, TODO, Call, Discard
from sayso_runtime.model.provider import ModelRequest, Situation, ToolCall
from sayso_runtime.turns.events import FixedReply
from sayso_shared.chat.errands import NOT_GONE_ON

if TYPE_CHECKING:
    from sayso_runtime.interpreter.meanings import Meanings

_MOST_FOUND = 100


class Interpreter:
    """The provider that needs no model. It reads a request's typed situation, and never its prose.

    Both calls of a turn read the same situation, and so reach the same wish. It calls what was asked for even if the
    person may not use it, since the core then tells them so.
    """

    name = "built-in"
    model = "interpreter"

    def __init__(
        self,
        meanings: "Meanings | None",
        todos: TodoReader | None = None,
        meant: Sequence[Todo] = (),
        approved: Callable[[], Sequence[Todo]] = tuple,
    ) -> None:
        """Make an interpreter for one turn. `Background` says what `meant` and `approved` are."""
        background = partial(Background, meant=meant, approved=approved)
        if meanings:
            rank = lru_cache(meanings.rank)
            background = partial(background, rank=rank, likeness=meanings.likeness, knows_word=meanings.knows_word)
        if todos:
            list_names = lru_cache(lambda: [each.name for each in todos.lists()])
            background = partial(background, find=lru_cache(partial(_search, todos)), list_names=list_names)
        self._make_background = background

    def ask(self, request: ModelRequest) -> ToolCall | FixedReply:
        situation = request.situation
        taken, steps = situation.steps_taken, self._find_steps(situation)
        if taken >= len(steps):  # A model began this errand.
            return FixedReply("not_gone_on", NOT_GONE_ON)
        call = steps[taken]
        if isinstance(call, Discard):
            return ToolCall({"discard": [call.draft]})
        if isinstance(call, FixedReply):
            return call
        if situation.plugin is None:
            return ToolCall({"plugin": call.plugin})
        input, unset = _split_unset(call.input)
        if call.plugin == LISTS and "items" in input:
            items = map(_split_unset, input["items"])
            input["items"] = [item | ({UNSET: gone} if gone else {}) for item, gone in items]
        arguments = vars(call) | {"input": input, UNSET: unset or None, "load_nonce": situation.nonce}
        arguments["more"] = taken + 1 < len(steps) or None
        del arguments["remark"]
        return ToolCall({name: value for name, value in arguments.items() if value is not None}, call.remark)

    def _find_steps(self, situation: Situation) -> list[Call | Discard | FixedReply]:
        """Return each step of the errand."""
        # In an errand that goes on, the last message is the core's note of the steps so far.
        first, *later = said = situation.said[:-1] if situation.steps_taken else situation.said
        if later:
            return self._choose(replace(situation, said=said))
        texts = split_steps(first.text, _other_plugins(situation), situation.teammates)
        return [step for text in texts for step in self._choose(replace(situation, said=[replace(first, text=text)]))]

    def _choose(self, situation: Situation) -> list[Call | Discard | FixedReply]:
        said, catalog = situation.said[-1], situation.catalog
        background = self._make_background(
            now=datetime.combine(said.day, said.time),
            timezone=situation.timezone,
            has_reminders=REMINDER in catalog,
            has_lists=LISTS in catalog,
            plugins=_other_plugins(situation),
            teammates=situation.teammates,
            picked=said.meaning,
        )
        if not said.meaning and (answer := read_answer(situation, background)):
            return [answer]
        wish = understand(situation, background)
        if isinstance(wish, Discard | FixedReply):
            return [wish]
        if isinstance(wish, Call) and wish.plugin == TEAM and TEAM not in catalog:
            return [NO_TEAM]
        draft = next((each for each in situation.drafts if each.name == wish.revises), None)
        first, *later = split_todos(wish, has_lists=background.has_lists)
        return [ONE_TODO] if draft and later else [as_call(each, draft, background) for each in (first, *later)]


def _search(todos: TodoReader, words: str) -> list[Todo]:
    found, _ = todos.search(words=words.split(), undated=True, limit=_MOST_FOUND)
    return [todo for todo in found if not words or names(words, todo.description)]


def _other_plugins(situation: Situation) -> list[Manifest]:
    """Return the plugins that the interpreter has no examples of."""
    return [each for each in situation.manifests if each.id not in (TODO, REMINDER, AGENDA, LISTS, TEAM)]


def _split_unset(fields: Fields) -> tuple[Fields, list[str]]:
    """Return the fields that have a value, and the names of those that are to be taken off."""
    given = {name: value for name, value in fields.items() if value is not None}
    return given, [name for name in fields if name not in given]
