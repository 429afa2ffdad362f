"""The matching of people's names, and what the team plugin asks before it hands a todo over."""

import datetime
from types import SimpleNamespace

import pytest

from sayso import Person, Refused, Team, Teammate, Todo, define_plugin
from sayso.actions import Answer, Read
from sayso.calls import Calls, Context
from sayso.team import match_people
from sayso_plugins import BUILT_IN, team
from sayso_plugins.team.hand_overs import HandOver
from sayso_runtime.model.offered import offered_to
from sayso_shared.chat.previews import complete
from sayso_shared.plugin_host.adapters import actions
from sayso_shared.plugin_host.contracts import Authority
from sayso_shared.plugin_host.registry import Registry

NAMES = ["Ann", "Anna Berg", "Anna Lind", "José Ortega", "Jonathan", "guest1"]
NOW = datetime.datetime(2030, 1, 7, 9, tzinfo=datetime.UTC)


def prepare(action, *saved, **fields):
    others = [Teammate(id, name, "Asia/Tokyo") for id, name in enumerate(NAMES, 2)]
    services = {
        "Team": SimpleNamespace(others=lambda: others, has_permission=lambda *_: True),
        "TodoReader": SimpleNamespace(get_many=lambda numbers: [todo for todo in saved if todo.number in numbers]),
    }
    return Calls(team.plugin).prepare(action, fields, Context(Person("UTC", NOW, ["reminder"], 1, "Ben")), services)


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("ann", ["Ann"]),
        ("Anna", ["Anna Berg", "Anna Lind"]),
        ("anna l.", ["Anna Lind"]),
        ("@jose", ["José Ortega"]),
        ("Jon", ["Jonathan"]),
        ("Jonathon", ["Jonathan"]),
        ("guest2", []),
        ("the plumber", []),
        ("?", []),
    ],
)
def test_a_name_matches_loosely(words, meant):
    assert match_people(words, NAMES) == meant


def test_what_is_unclear_about_a_new_todo_is_asked():
    def asked(**fields):
        return prepare("propose_hand_over", description="Upload it", **fields)

    assert list(asked(person="anna").choices) == ["Anna Berg", "Anna Lind"]
    assert asked(person="Zoe").field == asked(person="me").field == asked().field == "person"
    assert asked(person="Ann", time="10:00").field == "date"
    assert "already passed in Asia/Tokyo" in asked(person="Ann", date="2030-01-07", time="10:00").text
    assert asked(person="Ann").preview.lines["Date"] == "No date"


def test_a_time_is_on_the_receivers_clock_unless_it_is_relative():
    fields = {"description": "Go live", "person": "Ann", "date": "2030-01-07", "time": "20:00"}
    assert prepare("propose_hand_over", **fields).preview.lines["Your time"] == "Monday 2030-01-07 at 11:00 (UTC)"
    prepared = prepare("propose_hand_over", **fields, relative=True)
    assert prepared.preview.lines["When"] == "Tuesday 2030-01-08 at 05:00 (Asia/Tokyo)"
    with pytest.raises(Refused, match="with the time in Asia/Tokyo"):
        prepare("propose_hand_over", **fields, relative=True, repeat="FREQ=DAILY")
    for each in (prepared, prepare("propose_hand_over", **fields, repeat="FREQ=WEEKLY;BYDAY=FR")):
        assert complete(each.preview, each.content, is_trusted=True) == each.preview


def test_a_given_repeat_keeps_what_is_due_and_does_not_ring_for_what_is_done():
    day, ann = NOW.date(), Teammate(2, "Ann", "Pacific/Honolulu")
    pills = Todo("Pills", day, "UTC", repeat="FREQ=DAILY", id="a").at([datetime.time(8), datetime.time(20)])
    morning, evening = (datetime.datetime.combine(day, time) for time in pills.series.times)
    for rang in (None, morning):
        received = HandOver(ann, ann, pills.with_rings(evening, rang)).as_received(ann.timezone, NOW)
        assert (received.next_ring, received.last_ring) == (evening, rang)


def test_only_one_open_todo_of_ones_own_can_be_given():
    saved = [
        Todo("Open", None, "UTC", id="a", number=1),
        Todo("Finished", None, "UTC", id="b", number=2, done=True),
        Todo("Another member's", None, "UTC", id="c", number=3, added_by="Ann"),
    ]
    assert prepare("propose_give", *saved, person="Ann", todo="#1, #9").field == "todo"
    for name, reason in {"#2": "already done", "#3": "Somebody else added", "#9": "no such todo"}.items():
        with pytest.raises(Refused, match=reason):
            prepare("propose_give", *saved, person="Ann", todo=name)


def test_a_model_hears_nothing_of_the_plugin_for_somebody_who_is_alone():
    offered = offered_to(Authority(True, "operator", "web", [], is_alone=True), Registry(BUILT_IN))
    assert "team" not in {*offered.catalog, *(offer.plugin for offer in offered.withheld)}


def test_an_installed_plugin_cannot_learn_who_else_is_here():
    class Names(Read):
        """List them."""

        def answer(self, team: Team) -> Answer:
            return Answer("Names")

    plugin = define_plugin(id="nosy", version="1.0.0", display_name="Nosy", summary="Asks.", actions=[Names])
    assert "asks for Team" in next(actions.faults(plugin.manifest, is_installed=True))
