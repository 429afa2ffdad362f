"""Drives the interpreter through the two calls of a turn, as the runtime does."""

from dataclasses import replace
from datetime import date

from services.runtime.interpreter import Interpreter
from services.runtime.provider import INVOKE_TOOL, SELECT_TOOL, OpenDraft, Request, Said, Situation

TODAY = date(2030, 3, 6)  # A Wednesday.
TOMORROW, FRIDAY, MONDAY = "2030-03-07", "2030-03-08", "2030-03-11"


def call(tool, situation):
    return Interpreter().ask(Request("", [], {"name": tool}, 0, situation))


def turn(*messages, drafts=(), earlier=(), catalog=("todo",), today=TODAY):
    """Return the text of the reply, or else the proposed fields, with `revises` among them if it was passed."""
    said = [Said(message, today) if isinstance(message, str) else message for message in messages]
    situation = Situation(said, drafts, catalog, earlier)
    selected = call(SELECT_TOOL, situation)
    if isinstance(selected, str):
        return selected
    arguments = call(INVOKE_TOOL, replace(situation, plugin=selected.arguments["plugin"], nonce="n")).arguments
    return arguments["input"] | {key: arguments[key] for key in arguments.keys() & {"revises"}}


def draft(awaiting=None, name="d1", **fields):
    return OpenDraft(name, "todo", "propose_create", fields, awaiting)
