"""Drives the interpreter through the two calls of a turn, as the runtime does."""

from dataclasses import replace
from datetime import UTC, date, datetime, time
from functools import cache
from types import SimpleNamespace

from sayso import Teammate, Todo
from sayso.todos import TodoList
from sayso_runtime.interpreter import replies
from sayso_runtime.interpreter.loading import load_meanings
from sayso_runtime.interpreter.provider import Interpreter
from sayso_runtime.model.provider import INVOKE_TOOL, SELECT_TOOL, ModelRequest, OpenDraft, Said, Situation
from sayso_runtime.model.teammates import Roster
from sayso_runtime.turns.events import FixedReply, PersonSaid, Previewed
from sayso_runtime.turns.turn import PastEvent

TODAY, NOW = date(2030, 3, 6), time(10)  # A Wednesday.
TOMORROW, FRIDAY, MONDAY = "2030-03-07", "2030-03-08", "2030-03-11"
EARLIER = datetime.combine(TODAY, time(9), UTC)
WITHOUT_LISTS = ("todo", "agenda", "reminder")
FIXED_TEXTS = {reply.text for reply in vars(replies).values() if isinstance(reply, FixedReply)}


@cache
def meanings():
    """Return the real meanings, which rank each text only once."""
    loaded = load_meanings()
    return SimpleNamespace(rank=cache(loaded.rank), likeness=loaded.likeness, knows_word=loaded.knows_word)


def call(tool, situation, saved=(), lists=(), rung=None, approved=(), loaded=True):
    todos = [Todo(each, TODAY, "UTC") if isinstance(each, str) else each for each in saved]
    reader = SimpleNamespace(
        search=lambda **_: (todos, len(todos)), lists=lambda: [TodoList(name, name, 1) for name in lists]
    )
    interpreter = Interpreter(meanings() if loaded else None, reader, [rung] if rung else [], lambda: approved)
    return interpreter.ask(ModelRequest("", [], {"name": tool}, 0, situation))


def preview(draft_state="ready"):
    return PastEvent(0, Previewed("d1"), EARLIER, draft_state=draft_state)


def history(*events):
    """Return the events as a turn has them. A text stands for a message from the person."""
    bodies = [PersonSaid(event) if isinstance(event, str) else event for event in events]
    return [body if isinstance(body, PastEvent) else PastEvent(0, body, EARLIER) for body in bodies]


def act(
    *messages, drafts=(), earlier=(), catalog=(*WITHOUT_LISTS, "lists"), today=TODAY, plugins=(), others=(), **stored
):
    """Return the text of the reply, or else "plugin.action" and the fields, with `revises` if it was passed.

    A field that is unset is None.
    """
    said = [Said(message, today, time=NOW) if isinstance(message, str) else message for message in messages]
    roster = Roster([Teammate(id, name, "UTC") for id, name in enumerate(others, 1)])
    named = roster.find("\n".join(message.text for message in said))
    situation = Situation(said, drafts, catalog, history(*earlier), manifests=plugins, teammates=named)
    selected = call(SELECT_TOOL, situation, **stored)
    if isinstance(selected, FixedReply):
        return selected.text
    if discarded := selected.arguments.get("discard"):
        return f"dropped {discarded[0]}"
    arguments = call(
        INVOKE_TOOL, replace(situation, plugin=selected.arguments["plugin"], nonce="n"), **stored
    ).arguments
    assert arguments["plugin"] == selected.arguments["plugin"]
    given = arguments["input"] | dict.fromkeys(arguments.get("unset", ()))
    for item in given.get("items", ()):
        item |= dict.fromkeys(item.pop("unset", ()))
    fields = given | {key: arguments[key] for key in arguments.keys() & {"revises"}}
    return f"{arguments['plugin']}.{arguments['action']}", fields


def steps(*messages, catalog=WITHOUT_LISTS, teammates=()):
    """Return the input of each step of the errand that the messages begin."""
    said, inputs, more = [Said(message, TODAY, time=NOW) for message in messages], [], True
    while more:
        note = [Said("[What is done so far.]", TODAY)] if inputs else []
        situation = Situation([*said, *note], (), catalog, plugin="any", teammates=teammates, steps_taken=len(inputs))
        arguments = call(INVOKE_TOOL, situation).arguments
        inputs, more = [*inputs, arguments["input"]], arguments.get("more")
    return inputs


def offered(text):
    """Return the labels of the buttons with which a new person is asked what they mean."""
    reply = call(SELECT_TOOL, Situation([Said(text, TODAY, time=NOW)], (), (*WITHOUT_LISTS, "lists"), []))
    return [choice.label for choice in getattr(reply, "choices", ())]


def turn(*messages, **others):
    """Return what `act` does, without the action's name."""
    outcome = act(*messages, **others)
    return outcome if isinstance(outcome, str) else outcome[1]


def draft(awaiting=None, name="d1", of="todo.propose_create", **fields):
    return OpenDraft(name, *of.split("."), fields, awaiting)
