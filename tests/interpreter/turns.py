"""Drives the interpreter through the two calls of a turn, as the runtime does."""

from dataclasses import replace
from datetime import date, time
from types import SimpleNamespace

from sayso import Todo
from sayso_runtime.interpreter import Interpreter
from sayso_runtime.model.provider import INVOKE_TOOL, SELECT_TOOL, Discard, ModelRequest, OpenDraft, Said, Situation

TODAY, NOW = date(2030, 3, 6), time(10)  # A Wednesday.
TOMORROW, FRIDAY, MONDAY = "2030-03-07", "2030-03-08", "2030-03-11"


def call(tool, situation, saved=(), rung=None):
    def search(words):
        return [Todo(each, TODAY, "UTC") for each in saved if all(word.lower() in each.lower() for word in words)], 0

    return Interpreter(SimpleNamespace(search=search), rung).ask(ModelRequest("", [], {"name": tool}, 0, situation))


def act(*messages, drafts=(), earlier=(), catalog=("todo", "agenda", "reminder"), today=TODAY, **stored):
    """Return the text of the reply, or else "plugin.action" and the fields, with `revises` if it was passed."""
    said = [Said(message, today, time=NOW) if isinstance(message, str) else message for message in messages]
    situation = Situation(said, drafts, catalog, earlier)
    selected = call(SELECT_TOOL, situation, **stored)
    if isinstance(selected, Discard):
        return f"dropped {selected.draft}"
    if isinstance(selected, str):
        return selected
    arguments = call(
        INVOKE_TOOL, replace(situation, plugin=selected.arguments["plugin"], nonce="n"), **stored
    ).arguments
    assert arguments["plugin"] == selected.arguments["plugin"]
    fields = arguments["input"] | {key: arguments[key] for key in arguments.keys() & {"revises"}}
    return f"{arguments['plugin']}.{arguments['action']}", fields


def turn(*messages, **others):
    """Return what `act` does, without the action's name."""
    outcome = act(*messages, **others)
    return outcome if isinstance(outcome, str) else outcome[1]


def draft(awaiting=None, name="d1", of="todo.propose_create", **fields):
    return OpenDraft(name, *of.split("."), fields, awaiting)
