"""Choosing several todos, what becomes of each, and undoing it."""

import datetime
import random
import uuid
from dataclasses import replace

import pytest
from pydantic_core import to_jsonable_python

from sayso import Attempt, Preview, Refused, Todo
from sayso.calls import Prepared
from sayso.testing import Host
from sayso.testing.host import Draft
from sayso_plugins import agenda
from sayso_plugins.agenda.numbers import read_numbers, write_numbers
from sayso_shared.chat.previews import complete

NOW = datetime.datetime(2031, 3, 19, 12, tzinfo=datetime.UTC)  # A Wednesday.


def day(number):
    return datetime.date(2031, 3, number)


def todo(description, date=None, **values):
    return Todo(description, date and day(date), "UTC", **values)


NINE, SIX = datetime.time(9), datetime.time(18)
WEEK = [
    todo("Milk", list="Shopping"),
    todo("Eggs", list="Shopping", note="Free range\nhttps://example.org/eggs", important=True),
    todo("Call Jane", 17),
    todo("Call Bob", 18, time=NINE, rang_on=day(18)),
    todo("Water the plants", 18, time=SIX, rang_on=day(18)),
    todo("Bins", 3, time=SIX, repeat="FREQ=WEEKLY;BYDAY=MO", rang_on=day(17), rings_on=day(24)),
    todo("Dentist", 19),
    todo("Salt and pepper", 21),
    todo("Tax", 10, done=True, finished_at=NOW - datetime.timedelta(7)),
]


def host_of(todos):
    host = Host(agenda.plugin, todos=todos, now=NOW)
    host.person = replace(host.person, plugins=["agenda", "reminder"])
    return host


@pytest.fixture
def host():
    return host_of(WEEK)


def carry_out(host, action, **input):
    outcome = host.approve(host.preview(action, **input))
    assert outcome.state == "succeeded", outcome
    return outcome.receipt


def chosen(draft):
    return [number for span in read_numbers(draft.prepared.content["todo"]) for number in span]


def test_numbers_read_back_as_they_were_written():
    chance = random.Random(17)
    for _ in range(200):
        numbers = sorted(chance.sample(range(1, 40), chance.randint(1, 30)))
        assert [number for span in read_numbers(write_numbers(numbers)) for number in span] == numbers


@pytest.mark.parametrize(
    ("input", "numbers"),
    [
        *(({"todo": text}, [3, 4]) for text in ("3 4", "3, 4", "#4 and #3", "3-4", "4 to 3", "3,3,4", "jane, 4")),
        ({"todo": "the milk and the eggs"}, [1, 2]),
        ({"todo": "salt and pepper"}, [8]),
        ({"todos": ["milk", 7, "#7"]}, [1, 7]),
        ({"overdue": True}, [3, 4, 5, 6]),
        ({"overdue": True, "but": ["call", 6]}, [5]),
        ({"overdue": True, "also": ["milk"]}, [1, 3, 4, 5, 6]),
        ({"due": "2031-03-18"}, [4, 5]),
        ({"due": "2031-03-18", "todo": "call"}, [4]),
        ({"in_list": "the shopping list"}, [1, 2]),
        ({"everything": True}, [1, 2, 3, 4, 5, 6, 7, 8]),
        ({"everything": True, "todo": "call"}, [3, 4]),
        # A correction comes on top of the numbers that the draft holds.
        ({"todo": "#3-6", "todos": ["milk"]}, [1]),
        ({"todo": "#3-6", "in_list": "Shopping"}, [1, 2]),
        ({"todo": "#3-6", "but": ["bins"], "also": [1]}, [1, 3, 4, 5]),
    ],
)
def test_todos_are_chosen_by_name_or_by_what_they_share(host, input, numbers):
    draft = host.preview("propose_complete", **input)
    assert (chosen(draft), list(draft.prepared.content)) == (numbers, ["todo"])


def test_the_preview_names_each_todo_and_what_was_asked_for_in_vain(host):
    draft = host.preview("propose_complete", todos=["milk", 6, "caviar", 9, "#70"])
    assert (draft.title, draft.lines) == (
        "Completion of 2 todos",
        {
            "#1": "Milk\nNo date, Todo → Done",
            "#6": "Bins\nMonday 2031-03-17 at 18:00, every Monday → Monday 2031-03-24 at 18:00, every Monday (UTC)",
            "Not found": "#70, caviar",
            "Already done": "#9",
        },
    )


@pytest.mark.parametrize(
    ("input", "reason"),
    [
        ({"todos": ["caviar", "truffles"]}, "no such todo"),
        ({"todo": "1-201"}, "up to 200"),
        ({"todo": "1-999999999"}, "up to 200"),
        ({"due": "2031-03-20"}, "no open todos like that"),
        ({"overdue": True, "but": ["milk"]}, "not among them"),
        ({"todo": "1", "but": [1]}, "leaves no todo"),
        ({"in_list": "Zoo"}, "no such list"),
    ],
)
def test_a_choice_of_nothing_or_of_too_much_is_refused(host, input, reason):
    with pytest.raises(Refused, match=reason):
        host.preview("propose_complete", **input)


def test_each_name_that_several_match_is_asked_about_and_the_others_are_kept(host):
    first = host.question("propose_delete", todos=["milk", "call", "al", "caviar"])
    assert first.choices == {"#3 Call Jane": "#3", "#4 Call Bob": "#4"}
    second = host.question("propose_delete", **first.known, todo="bob")
    draft = host.preview("propose_delete", **second.known, todo=second.choices["#8 Salt and pepper"])
    assert (chosen(draft), draft.lines["Not found"]) == ([1, 4, 8], "caviar")


def test_todos_that_read_alike_are_told_apart_by_their_day_and_list():
    host = host_of([todo("Milk"), todo("milk", list="Shopping"), todo("Milk", 21, time=NINE), todo("Oat milk", 21)])
    choices = host.question("propose_complete", todo="milk").choices
    assert set(choices) == {"#1 Milk", "#2 milk (Shopping)", "#3 Milk (21 Mar 09:00)", "#4 Oat milk"}


def test_the_only_match_of_a_search_shows_how_it_repeats(host):
    assert "every Monday" in dict(host.answer("list", text="bins").lines)["Due"]


@pytest.mark.parametrize(("to", "ending"), [("2031-03-30", "18:00"), ("2031-03-31", "18:00 and later")])
def test_a_repeat_that_comes_again_on_the_days_asked_for_says_so(host, to, ending):
    lines = host.answer("list", to=to, **{"from": "2031-03-24"}).lines
    assert list(lines) == [("Repeating", ""), (f"#6 Mon 24 Mar {ending}", "Bins")]


def test_moving_the_overdue_to_today_suits_each_of_them(host):
    draft = host.preview("propose_change", overdue=True, also=[7], date="today")
    assert "has passed, so it is due without ringing" in draft.lines["#4"]
    assert draft.lines["Left alone"] == "#7: Nothing would change."
    host.todos.append(replace(todo("Overdue since the preview", 18), id="late", number=10))
    host.approve(draft)
    assert [(each.due, each.rings_on) for each in [*host.todos[2:7], host.todos[-1]]] == [
        (day(19), None),
        (day(19), None),
        (day(19), day(19)),
        (day(19), day(19)),
        (day(19), None),
        (day(18), None),
    ]
    assert list(host.todos[5].rings(NOW))[:3] == [day(19), day(24), day(31)]


def test_a_todo_that_cannot_take_the_change_is_named_and_the_others_go_ahead(host):
    draft = host.preview("propose_change", todo="1 7 8", time="10:00")
    assert draft.lines["Left alone"] == "#1: A time needs a date.\n#7: That time has already passed."
    assert host.question("propose_change", todo="1 2", time="10:00").field == "date"


def test_one_todo_that_has_changed_stops_them_all(host):
    draft = host.preview("propose_delete", everything=True)
    carry_out(host, "propose_change", todo="8", important=True)
    before = list(host.todos)
    assert (host.approve(draft).state, host.todos) == ("failed_safe", before)


def test_past_two_hundred_the_result_leads_to_the_next_ones():
    host = host_of([todo(f"Errand {number}", 1) for number in range(230)])
    draft = host.preview("propose_change", everything=True, important=True)
    assert (draft.title, "the other 30" in draft.lines["Next"]) == ("Change of 200 todos", True)
    _, way_on = host.approve(draft).receipt.shortcuts
    assert len(carry_out(host, way_on.action, **way_on.input).shortcuts) == 1
    assert all(each.important for each in host.todos)


CHANGES = [
    ({"todo": "1", "date": "2031-03-21"}, {"date": day(21)}),
    ({"todo": "1", "date": "2031-03-21", "time": "09:00"}, {"date": day(21), "time": NINE, "rings_on": day(21)}),
    ({"todo": "1", "repeat": "FREQ=WEEKLY;BYDAY=FR"}, {"date": day(21), "time": None, "rings_on": day(21)}),
    ({"todo": "6", "date": None}, {"due": None, "time": None, "repeat": None}),
    ({"todo": "6", "later_times": ["20:00"]}, {"time": SIX, "later_times": (datetime.time(20),)}),
    ({"todo": "6", "note": "Blue\nand green"}, {"note": "Blue\nand green", "due": day(17)}),
    ({"todo": "3", "list": "my shopping list"}, {"list": "Shopping"}),
    ({"todo": "3 4", "list": "garden", "important": True}, {"list": "Garden", "important": True}),
    ({"todo": "2", "list": None, "note": None, "important": False}, {"list": None, "note": None}),
    ({"todo": "2 3", "important": False, "date": "2031-03-21"}, {"important": False, "date": day(21)}),
]


@pytest.mark.parametrize(("input", "values"), CHANGES)
def test_a_change_sets_what_its_preview_shows(host, input, values):
    draft = host.preview("propose_change", **input)
    shown = Preview(draft.title, draft.lines)
    assert complete(shown, draft.prepared.content, is_trusted=True) == shown
    host.approve(draft)
    for number in chosen(draft):
        assert {name: getattr(host.todos[number - 1], name) for name in values} == values


UNDONE = [
    *(("propose_change", input) for input, _ in CHANGES),
    ("propose_change", {"overdue": True, "date": "today"}),
    ("propose_complete", {"everything": True}),
    ("propose_reopen", {"todo": "tax"}),
    ("propose_delete", {"todo": "1-9"}),
]


def tap(host, shortcut):
    prepared = Prepared(shortcut.input, to_jsonable_python(shortcut.target))
    return host.approve(Draft("", {}, shortcut.action, prepared, Attempt(str(uuid.uuid4()), NOW)))


def values(host):
    return {each.number: vars(replace(each, revision=0)) for each in host.todos}


@pytest.mark.parametrize(("action", "input"), UNDONE)
def test_undo_puts_back_exactly_what_was_there(host, action, input):
    before = values(host)
    [undo] = carry_out(host, action, **input).shortcuts
    assert values(host) != before
    assert (tap(host, undo).state, values(host)) == ("succeeded", before)


def test_undo_is_refused_once_any_of_its_todos_has_changed(host):
    [undo] = carry_out(host, "propose_change", overdue=True, date="2031-03-21").shortcuts
    carry_out(host, "propose_change", todo="5", note="Not the cactus")
    before = values(host)
    assert (tap(host, undo).state, values(host)) == ("failed_safe", before)
    with pytest.raises(Refused, match="no longer be undone"):
        host.preview(undo.action, **undo.input)


def test_adding_to_a_note_keeps_what_it_says(host):
    for number in ("1", "2"):
        draft = host.preview("propose_change", todo=number, add_to_note="Large")
        assert "add_to_note" not in draft.prepared.content
        host.approve(draft)
    assert [each.note for each in host.todos[:2]] == ["Large", "Free range\nhttps://example.org/eggs\nLarge"]
    with pytest.raises(Refused, match="only one todo's note"):
        host.preview("propose_change", in_list="Shopping", add_to_note="Cheap")
    with pytest.raises(Refused, match="at most 4,000"):
        host.preview("propose_change", todo="2", add_to_note="x" * 3990)


def test_the_list_shows_marks_lists_and_that_there_is_a_note(host):
    assert host.answer("list").lines[-3:] == [
        ("No date", ""),
        ("#1", "Milk [Shopping]"),
        ("#2 (important, note)", "Eggs [Shopping]"),
    ]
    for input in ({"list": "shopping", "important": True}, {"undated": True, "text": "eggs"}):
        assert [each.label for each in host.answer("list", **input).shortcuts] == ["Done #2"]


@pytest.mark.parametrize("text", ["2", "#2", "eggs", "free range"])
def test_one_todo_is_shown_with_its_whole_note(host, text):
    assert dict(host.answer("list", text=text).lines)["Note"] == WEEK[1].note


def test_finished_todos_go_by_the_persons_day_on_which_they_were_finished():
    late = todo("Tax", 1, done=True, finished_at=datetime.datetime(2031, 3, 16, 20, tzinfo=datetime.UTC))
    last_week = {"done": True, "from": "2031-03-10", "to": "2031-03-16"}
    assert Host(agenda.plugin, todos=[late], now=NOW).answer("list", **last_week).lines == [
        ("#1 done Sun 16 Mar", "Tax")
    ]
    in_tokyo = Host(agenda.plugin, todos=[late], now=NOW, timezone="Asia/Tokyo")
    assert in_tokyo.answer("list", **last_week).text == "You finished nothing then."


def test_the_digest_leaves_out_the_undated_and_its_button_means_the_day_of_the_tap(host):
    digest = host.answer("digest")
    *done, move = digest.shortcuts
    assert [each.target.number for each in done] == [6, 3, 4, 5, 7]
    host.person = replace(host.person, now=NOW + datetime.timedelta(3))
    draft = host.preview(move.action, **move.input)
    assert (move.target, draft.prepared.content) == (None, {"todo": "#3-8", "date": "2031-03-22"})
    assert [each.label for each in host_of(WEEK[6:7]).answer("digest").shortcuts] == ["Done #1"]
