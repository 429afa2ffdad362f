"""Conversations go the same way however the interpreter's replies, and what a model would read, are worded."""

import datetime
from dataclasses import replace

import pytest

from sayso_plugins import BUILT_IN
from sayso_runtime.dry_turns import NEW_PERSON, NoTodos
from sayso_runtime.interpreter import replies
from sayso_runtime.interpreter.provider import Interpreter
from sayso_runtime.model.context import building, lines
from sayso_runtime.model.load_receipts import LoadsInMemory
from sayso_runtime.model.provider import Said
from sayso_runtime.model.turn import ModelTurn
from sayso_runtime.turns.events import FixedReply, PersonSaid
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_runtime.turns.turn import PastEvent, Turn
from sayso_shared.ids import new_id
from sayso_shared.plugin_host.hosting import Hosting
from sayso_shared.plugin_host.registry import Registry
from tests.interpreter.turns import FRIDAY, TODAY, TOMORROW, meanings

NOW = datetime.datetime.combine(TODAY, datetime.time(10), datetime.UTC)
HOSTING = Hosting(Registry([plugin for plugin in BUILT_IN if plugin.manifest.id != "lists"]), None, None)


def converse(messages, hosting=HOSTING):
    """Run a turn for each message. Return all the events, and the fields of the drafts that are left open."""
    events, drafts = [], {}
    for revision, message in enumerate(messages, 1):
        message = PersonSaid(message) if isinstance(message, str) else message
        past = [
            PastEvent(id, event.body, NOW, event.draft_id, event.draft_id and drafts[event.draft_id].state)
            for id, event in enumerate(events)
        ]
        open_drafts = [draft for draft in reversed(drafts.values()) if draft.is_open]
        turn = Turn(0, 1, 1, NOW, True, revision, 0, 0, new_id(), None, None, 0, "UTC", NEW_PERSON, None, [], past, [])
        turn, said = replace(turn, drafts=open_drafts), [Said(message.text, TODAY, message.excerpt, NOW.time())]
        outcome, context = TurnOutcome.of(turn, revision), building.ContextBuilder()
        outcome.remember(message)
        ModelTurn(
            turn,
            outcome,
            said,
            open_drafts,
            Interpreter(meanings()),
            hosting,
            context,
            LoadsInMemory(NEW_PERSON),
            NoTodos(),
        ).run()
        events += outcome.events
        drafts |= {draft.id: draft for draft in outcome.drafts}
    return [event.body for event in events], [draft.fields for draft in drafts.values() if draft.is_open]


@pytest.mark.parametrize(
    ("messages", "left_open"),
    [
        (["buy milk tomorrow", "change the text", "call the vet"], [("Call the vet", TOMORROW)]),
        ([PersonSaid("", excerpt="Parcel at B&Q"), "tomorrow"], [("Parcel at B&Q", TOMORROW)]),
        (["remind me to buy milk", "ok", "hello", "Friday"], [("Buy milk", FRIDAY)]),
        (
            ["buy milk tomorrow", "call Jane on Friday", "never mind", "thanks", "what is due?", "never mind"],
            [("Buy milk", TOMORROW)],
        ),
    ],
)
def test_rewording_changes_no_conversation(monkeypatch, messages, left_open):
    events, drafts = converse(messages)
    assert [(fields["description"], fields["date"]) for fields in drafts] == left_open

    # Every reply gets the same words, so that no rule can tell them apart by their text.
    for reply in vars(replies).values():
        if isinstance(reply, FixedReply):
            monkeypatch.setitem(vars(reply), "text", "Wie bitte?")
    monkeypatch.setattr(lines, "describe_with_fate", lambda event: "Etwas ist geschehen.")

    reworded, same_drafts = converse(messages)
    assert (reworded, same_drafts) == (events, drafts)
    assert {event.text for event in reworded if isinstance(event, FixedReply)} == {"Wie bitte?"}


def test_a_repeat_that_no_rule_holds_is_asked_about_until_it_has_one():
    days, rule = "monday wednesday friday", "FREQ=WEEKLY;BYDAY=MO,WE,FR"
    _, (fields,) = converse(["gym 3 times per week", "blorp", days], Hosting(Registry(BUILT_IN), None, None))
    assert fields["items"] == [{"description": "Gym", "date": str(TODAY), "repeat": rule}]
    for first in ("gym 3 times per week", "gym every evening except Sunday"):
        _, (fields,) = converse([first, "7pm", days])
        assert (fields["time"], fields["repeat"]) == ("19:00", rule)


def test_each_reply_has_a_name_of_its_own():
    names = [reply.name for reply in vars(replies).values() if isinstance(reply, FixedReply)]
    assert len(set(names)) == len(names)
