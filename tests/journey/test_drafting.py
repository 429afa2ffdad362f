"""Drafts that cannot be previewed yet, and the words of a command, with no service running."""

import datetime
from dataclasses import replace
from types import SimpleNamespace

import pytest

from sayso import Refused
from sayso_plugins import BUILT_IN
from sayso_runtime.commands.listing import read_list_words
from sayso_runtime.drafts.drafting import Drafting
from sayso_runtime.drafts.plugin_caller import PluginCaller
from sayso_runtime.drafts.shaping import Given, draft_input
from sayso_runtime.dry_turns import NEW_PERSON, NoTodos
from sayso_runtime.turns.events import PersonSaid
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_runtime.turns.turn import Turn
from sayso_shared.chat.errands import Errand
from sayso_shared.chat.inputs import Text
from sayso_shared.ids import new_id
from sayso_shared.plugin_host.hosting import Hosting
from sayso_shared.plugin_host.registry import Registry

NOW = datetime.datetime(2031, 5, 14, tzinfo=datetime.UTC)
TURN = Turn(0, 1, 1, NOW, False, 1, 0, 0, new_id(), None, None, 0, "UTC", NEW_PERSON, None, [], [], [])
FIELDS = {"description": "See the vet", "date": "2031-05-20"}


class Vetoing(Hosting):
    def guard(self, person, event):
        raise Refused("Closed.")


def drafting(hosting=Hosting, paused=(), errand=None):
    registry = Registry(BUILT_IN)
    registry.paused, catalog = paused, registry.catalog(NEW_PERSON)
    caller = PluginCaller.of(hosting(registry, None, None), TURN, NOW, catalog, NoTodos())
    return Drafting(TURN, TurnOutcome.of(TURN, 1), catalog, caller, errand)


def begin(plugin, action, fields, **obstacle):
    (turn := drafting(**obstacle)).start(plugin, action, fields)
    return turn.outcome.drafts[0]


def advance(draft, fields, **obstacle):
    turn = drafting(**obstacle)
    turn.advance(replace(draft, fields=draft.fields | fields), turn.catalog[draft.plugin][draft.action])
    return turn.outcome


@pytest.mark.parametrize("obstacle", [{"hosting": Vetoing}, {"paused": ["plugin:todo"]}])
def test_a_veto_or_a_pause_keeps_what_was_typed_for_another_try(obstacle):
    asked = begin("todo", "propose_create", {"description": "See the vet"})
    for kept in (begin("todo", "propose_create", FIELDS, **obstacle), *advance(asked, FIELDS, **obstacle).drafts):
        assert (kept.state, kept.fields, kept.shown.proposal_id) == ("collecting", FIELDS, None)
        assert advance(kept, {}).drafts[0].state == "ready"


def test_a_vetoed_correction_leaves_the_preview_as_it_was():
    outcome = advance(begin("todo", "propose_create", FIELDS), {"date": "2031-05-21"}, hosting=Vetoing)
    assert (outcome.drafts, outcome.closings, outcome.replies.messages[-1].body.text) == ([], [], "Closed.")


@pytest.mark.parametrize(
    ("state", "hosting", "replied_to"),
    [
        ("ready", Vetoing, []),
        ("submitted", Hosting, []),
        ("ready", Hosting, [SimpleNamespace(description="See the vet", number=1)]),
    ],
    ids=["vetoed", "already approved", "already saved"],
)
def test_a_correction_that_is_turned_down_still_offers_the_rest_of_its_message(state, hosting, replied_to):
    draft = replace(begin("todo", "propose_create", FIELDS), state=state)
    turn = drafting(hosting, errand=Errand([(Text("make it the 21st, and pay rent"), NOW)], TURN.conversation_id))
    given = Given({"date": "2031-05-21"}, (), draft.name, is_from_model=True)
    draft_input(turn, turn.catalog["todo"]["propose_create"], given, [draft], "", replied_to)
    assert [button.label for button in turn.outcome.replies.messages[-1].body.buttons] == ["Go on without it"]


def test_a_plugins_own_refusal_ends_the_question():
    asked = begin("agenda", "propose_complete", {})
    assert [draft.state for draft in advance(asked, {"todo": "vet"}).drafts] == ["abandoned"]


def question_after(words, **fields):
    (turn := drafting()).outcome.remember(PersonSaid(words, NOW.date()))
    turn.start("todo", "propose_create", fields)
    return turn.outcome.replies.messages[-1].body.text, turn.outcome.replies.presentations[-1].choices


@pytest.mark.parametrize(
    ("words", "fields", "reason"),
    [
        ("see the vet", {}, "I found no exact day for it."),
        ("see the vet on 3/6", {}, "3/6 can be read two ways: 3 June or 6 March."),
        ("see the vet next week", {}, "Next week is more than one day."),
        ("see the vet on 3/4/2020", {"date": "2020-04-03"}, "Friday 2020-04-03 has already passed."),
        ("buy a 3/4 inch pipe", {"description": "Buy a 3/4 inch pipe"}, "I found no exact day for it."),
        ("plan the weekend", {"description": "Plan the weekend"}, "I found no exact day for it."),
    ],
)
def test_a_question_says_why_it_asks(words, fields, reason):
    assert question_after(words, **{"description": "See the vet"} | fields)[0] == f"{reason} For which date?"


@pytest.mark.parametrize(
    ("date", "days"), [("3/6", ["2031-06-03", "2032-03-06"]), ("03/06/33", ["2033-06-03", "2033-03-06"])]
)
def test_both_readings_of_a_date_are_one_tap_away(date, days):
    _, choices = question_after(f"see the vet on {date}", description="See the vet")
    assert [choice.value for choice in choices[:2]] == days


def test_a_question_that_comes_again_says_what_it_needs():
    asked = begin("todo", "propose_create", {"description": "See the vet"})
    assert advance(asked, {"date": ""}).events[-1].body.text.startswith("For which date? I need one exact day")


@pytest.mark.parametrize(
    ("words", "fields"),
    [
        ("tomorrow", {"from": "2031-05-15", "to": "2031-05-15"}),
        ("overdue", {"to": "2031-05-13"}),
        ("done", {"done": True}),
        ("all", {}),
        ("milk", {"text": "milk"}),
        ("Friday report", {"text": "report", "from": "2031-05-16", "to": "2031-05-16"}),
    ],
)
def test_the_list_command_takes_days_as_well_as_words(words, fields):
    assert read_list_words(words, NOW.date(), NoTodos()) == fields
