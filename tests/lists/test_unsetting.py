"""What a model's unset, nulls, empty values and stray fields come to."""

import contextlib
import datetime
import random
from dataclasses import replace
from typing import Annotated

import pytest
from pydantic import BaseModel, Field

from sayso import UNSET, Clock, Line, Preview, Proposal, Receipt, Refused, Removable, Todo, ask, define_plugin
from sayso.calls import Calls
from sayso_runtime.model.context.prompts import invoke_prompt
from sayso_shared.plugin_host.contracts import Authority, RegisteredPlugin
from sayso_shared.plugin_host.formats import validator_of
from sayso_shared.plugin_host.installed.checked_calls import CheckedCalls
from tests.lists.drafting import FRIDAY, Desk

TODO, REMINDER, CHANGE = "todo.propose_create", "reminder.propose_create", "agenda.propose_change"
JANE = {"description": "Call Jane", "date": FRIDAY}
AT_NINE = JANE | {"time": "09:00"}
WEEKLY = AT_NINE | {"repeat": "FREQ=WEEKLY;BYDAY=FR"}
TWICE = AT_NINE | {"later_times": ["20:00"]}
DENTIST = Todo(
    "Dentist", datetime.date(2030, 1, 9), "UTC", datetime.time(9), list="Health", note="Card", id="a", number=1
)


class Stop(BaseModel, extra="forbid"):
    city: Line
    door: Line | None = None


class ProposeTrip(Proposal):
    """Plan a trip."""

    permission = "plugin:trips:use"

    name: Line
    remark: str | None = None
    tags: list[str] | None = None
    guests: Annotated[list[Line], Field(min_length=1)] | None = None
    start: Stop | None = None
    stops: list[Stop] | None = None
    alarm: Removable[Clock] = ask("When?", default=None)

    def preview(self) -> Preview:
        return Preview("Trip", {"Name": self.name, "Silent": str(self.alarm is UNSET)})

    def execute(self) -> Receipt:
        return Receipt({}, "1")


class ProposeBook(ProposeTrip):
    """Book a trip."""

    guests: int | None = None


TRIPS = define_plugin(
    id="trips", version="1.0.0", display_name="Trips", summary="Trips.", actions=[ProposeTrip, ProposeBook]
)


def full_desk():
    desk = Desk(lists=["Health"], saved=[DENTIST])
    calls = CheckedCalls(TRIPS.manifest, Calls(TRIPS))
    desk.registry.install([RegisteredPlugin(TRIPS.manifest, "", "", calls, {}, is_installed=True)])
    desk.catalog = desk.registry.catalog(Authority(True, "operator", "web", [], is_alone=True))
    return desk


@pytest.mark.parametrize(
    ("action", "fields", "name", "plugin", "left"),
    [
        (REMINDER, WEEKLY, "repeat", "reminder", AT_NINE),
        (REMINDER, TWICE, "time", "todo", JANE),
        (REMINDER, WEEKLY, "time", "lists", {"items": [JANE | {"repeat": WEEKLY["repeat"]}]}),
        (TODO, JANE, "date", "lists", {"items": [{"description": "Call Jane"}]}),
    ],
)
@pytest.mark.parametrize("is_null", [False, True])
def test_a_value_comes_off_a_draft_which_moves_if_it_must(action, fields, name, plugin, left, is_null):
    desk = Desk()
    desk.call(action, **fields)
    desk.call(
        action,
        revises=True,
        words="not at 9am" if name == "time" else "",
        **({name: None} if is_null else {"unset": [name]}),
    )
    assert (desk.draft.plugin, desk.draft.fields, desk.draft.version) == (plugin, left, 2)


@pytest.mark.parametrize(
    ("action", "fields", "name"), [(TODO, JANE, "description"), (TODO, JANE, "date"), (REMINDER, AT_NINE, "date")]
)
def test_a_required_value_that_no_action_can_do_without_is_asked_for_again(action, fields, name):
    desk = Desk(off=["lists"])
    desk.call(action, **fields)
    desk.call(action, revises=True, unset=[name])
    assert (desk.draft.awaiting, desk.draft.fields | {name: fields[name]}) == (name, fields)


@pytest.mark.parametrize("second", [{"unset": ["time"]}, {"time": None}])
def test_a_value_comes_off_one_item(second):
    desk = Desk()
    desk.add(AT_NINE, TWICE)
    desk.add({"was": 1}, {"was": 2} | second)
    assert desk.items == [AT_NINE, JANE]


def test_what_comes_off_a_batch_comes_off_each_item():
    desk = Desk()
    desk.add(JANE | {"list": "Work"}, JANE, list="Home")
    desk.add(revises=True, unset=["list", "date"])
    assert desk.draft.fields == {"items": [{"description": "Call Jane"}] * 2}


@pytest.mark.parametrize("empty", [None, "", []])
def test_a_habit_of_filling_in_every_field_takes_nothing_off(empty):
    desk, full = full_desk(), WEEKLY | TWICE
    desk.call(REMINDER, **full)
    desk.call(REMINDER, revises=True, **dict.fromkeys(full, empty))
    desk.call(REMINDER, revises=True, **dict.fromkeys(full, empty) | {"description": "Call Joe"})
    assert desk.draft.fields == full | {"description": "Call Joe"}

    item = full | {"note": "Soon", "list": "Health"}
    desk.add(item, list="Health")
    desk.add(dict.fromkeys(item, empty) | {"was": 1, "description": "Call Joe"}, list=empty)
    assert desk.items == [item | {"description": "Call Joe"}]

    for names in (["time"], ["time", "later_times", "repeat", "list", "note"]):
        desk.call(CHANGE, todo="1", date=FRIDAY, **dict.fromkeys(names, empty))
        assert desk.draft.fields == {"todo": "#1", "date": FRIDAY}
    assert "changes nothing" in desk.call(CHANGE, todo="1", description=empty, time=empty, note=empty)


@pytest.mark.parametrize("name", ["date", "time", "list", "note"])
def test_a_value_comes_off_a_saved_todo_in_plain_sight(name):
    for said in ({"unset": [name]}, {name: None}):
        desk = full_desk()
        preview = desk.call(CHANGE, todo="1", **said)
        assert desk.draft.fields == {"todo": "#1", name: None}
        assert f"New {name}: none" in preview
        assert "null" not in preview


def test_several_nulls_that_are_the_whole_change_all_come_off():
    desk = full_desk()
    desk.call(CHANGE, todo="1", time=None, note=None)
    assert desk.draft.fields == {"todo": "#1", "time": None, "note": None}
    desk.call(REMINDER, **WEEKLY)
    desk.call(REMINDER, revises=True, time=None, repeat=None)
    assert desk.draft.fields == JANE
    desk.add(WEEKLY, WEEKLY)
    desk.add({"was": 1, "time": None, "repeat": None}, {"was": 2})
    assert desk.items == [JANE, WEEKLY]


def test_a_value_that_another_item_has_is_still_a_change():
    desk = Desk()
    desk.add(AT_NINE, JANE)
    desk.add({"was": 1, "time": None}, {"was": 2, "time": "09:00"})
    assert desk.items == [AT_NINE, AT_NINE]


def test_a_null_beside_unset_is_a_habit():
    desk = full_desk()
    desk.call(CHANGE, todo="1", note=None, unset=["time"])
    assert desk.draft.fields == {"todo": "#1", "time": None}


@pytest.mark.parametrize(
    ("said", "changes"),
    [
        ({"date": FRIDAY, "important": False}, {"date": FRIDAY}),
        ({"time": None, "important": False, "overdue": False}, {"time": None}),
        ({"important": False}, {"important": False}),
        ({"description": "", "date": None, "time": None, "text": None, "important": False}, {"important": False}),
        ({"date": FRIDAY, "unset": ["important"]}, {"date": FRIDAY, "important": False}),
    ],
)
def test_false_takes_a_saved_mark_off_only_as_the_one_change(said, changes):
    desk = Desk(saved=[replace(DENTIST, important=True)])
    desk.call(CHANGE, todo="1", **said)
    assert desk.draft.fields == {"todo": "#1"} | changes


def test_false_takes_a_drafts_mark_off_only_as_the_one_change():
    desk, marked = Desk(), AT_NINE | {"important": True}
    desk.call(REMINDER, **marked)
    desk.call(REMINDER, revises=True, time="10:00", important=False)
    assert desk.draft.fields == marked | {"time": "10:00"}
    desk.add(marked, JANE)
    desk.add({"was": 1, "important": False}, {"was": 2, "time": "09:00", "important": False})
    assert desk.items == [marked, AT_NINE]
    desk.add({"was": 1, "important": False}, {"was": 2})
    assert desk.items == [AT_NINE, AT_NINE]


def test_the_word_none_is_just_text():
    desk = full_desk()
    assert "New note: “none”" in desk.call(CHANGE, todo="1", note="none")
    desk.add({"description": "Milk", "note": "none"})
    assert desk.items == [{"description": "Milk", "note": "none"}]


def test_an_installed_plugin_gets_unset_and_cannot_hide_it():
    preview = full_desk().call("trips.propose_trip", name="Rome", unset=["alarm", "remark"])
    assert "Silent: True\nAlarm: (taken off)\n[" in preview


def test_an_empty_value_is_left_out_at_any_depth_but_only_where_it_is_refused():
    desk, valid = full_desk(), {"name": "Rome", "remark": "", "tags": []}
    stops = [{"city": "Pisa", "door": ""}]
    desk.call("trips.propose_trip", **valid, guests=[""], start={"city": "", "door": None}, stops=stops, alarm="")
    assert desk.draft.fields == valid | {"stops": [{"city": "Pisa"}]}


def test_a_field_of_another_action_is_left_out_aloud():
    desk = full_desk()
    assert "leave out “note”, so" in desk.call("agenda.propose_complete", todo="1", note="Paid", done=False)
    assert (desk.draft.state, desk.draft.fields) == ("ready", {"todo": "#1"})


TEXTS = ["", " ", "?", "none", "1", "#1", "Dentist", "Health", "09:00", "FREQ=DAILY", "date", "time", "items", "a\nb"]


def make(schema, chance):
    """Return a random value that is valid against the schema."""
    schema = chance.choice(schema.get("anyOf", [schema]))
    match schema:
        case {"enum": values}:
            return chance.choice(values)
        case {"type": "object"}:
            share, needed = chance.random(), schema.get("required", ())
            given = [name for name in schema["properties"] if name in needed or chance.random() < share]
            return {name: make(schema["properties"][name], chance) for name in given}
        case {"type": "array"}:
            return [make(schema["items"], chance) for _ in range(chance.randint(schema.get("minItems", 0), 2))]
        case {"type": "integer"}:
            return chance.randint(schema.get("minimum", 0), 3)
        case {"type": "boolean"}:
            return chance.random() < 0.5
    return chance.choice([FRIDAY, "2020-01-01"] if schema.get("format") == "date" else TEXTS)


def test_whatever_is_valid_against_the_tool_is_never_the_models_fault():
    chance, desk, states = random.Random(18), full_desk(), set()
    for _ in range(1000):
        desk.draft = desk.draft if desk.draft and desk.draft.is_open else None
        offered = [each for each in chance.choice([*desk.catalog.values()]).values() if not each.action.hidden]
        schema = invoke_prompt(tuple(offered), (desk.draft.name,) if desk.draft else ()).tool["input_schema"]
        call = make(schema, chance)
        assert validator_of(schema).is_valid(call)
        action, unset = f"{call['plugin']}.{call['action']}", call.get("unset", ())
        with contextlib.suppress(Refused):  # The turn shows its words.
            desk.call(action, revises="revises" in call, unset=unset, **call["input"])
        states.add(desk.draft and desk.draft.state)
    assert states >= {"collecting", "ready"}
