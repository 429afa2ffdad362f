"""What the reminder plugin shows and asks when it sets several times, or skips or moves one ring."""

import datetime
from dataclasses import replace
from types import SimpleNamespace

import pytest

from sayso import Person, Refused, Todo
from sayso.calls import Calls, Context
from sayso_plugins import reminder
from sayso_shared.chat.previews import complete
from tests.lists.drafting import Desk
from tests.plugins.test_agenda import change

NOW = datetime.datetime(2031, 3, 19, 12, tzinfo=datetime.UTC)  # A Wednesday.
TIMES = datetime.time(8), datetime.time(20, 30)
PILLS = Todo("Pills", NOW.date(), "UTC", repeat="FREQ=DAILY", number=1).at(TIMES).begun(NOW)
BINS = replace(PILLS, description="Bins", repeat="FREQ=WEEKLY;BYDAY=FR").at([]).begun(NOW)
ONCE = replace(PILLS, repeat=None).at(TIMES[1:]).begun(NOW)


def prepare(action, todo, **fields):
    context, todos = Context(Person("UTC", NOW, ["reminder"])), SimpleNamespace(get_many=lambda _: [todo])
    return Calls(reminder.plugin).prepare(f"propose_{action}", {"todo": 1} | fields, context, {"TodoReader": todos})


@pytest.mark.parametrize(
    ("action", "todo", "fields", "lines"),
    [
        (
            "skip",
            PILLS,
            {"date": "2031-03-21"},
            "Friday 2031-03-21 at 08:00 and 20:30 | Wednesday 2031-03-19 at 20:30, every day, at 08:00 and 20:30, "
            "but not Friday 2031-03-21 at 08:00 and 20:30",
        ),
        ("skip", BINS, {}, "Friday 2031-03-21 | Friday 2031-03-28, every Friday"),
        (
            "move_ring",
            BINS,
            {"date": "2031-03-28", "to_date": "2031-03-29"},
            "Friday 2031-03-28 | Saturday 2031-03-29 | "
            "Friday 2031-03-21, every Friday, but not Friday 2031-03-28, and also Saturday 2031-03-29",
        ),
        (
            "move_ring",
            ONCE,
            {"to_time": "22:00"},
            "Wednesday 2031-03-19 at 20:30 | Wednesday 2031-03-19 at 22:00 (UTC)",
        ),
    ],
)
def test_the_preview_names_the_ring_and_what_is_left(action, todo, fields, lines):
    prepared = prepare(action, todo, **fields)
    shown = complete(prepared.preview, prepared.content, is_trusted=True).lines
    assert " | ".join(shown.values()) == f"#1 {todo.description} | {lines}"


@pytest.mark.parametrize(
    ("action", "todo", "fields", "asked"),
    [
        ("skip", BINS, {"date": "2031-03-22"}, "date"),
        ("skip", PILLS, {"date": "2031-03-18"}, "date"),
        ("skip", PILLS, {"time": "09:00"}, "time"),
        ("skip", PILLS, {"date": "2031-04-20", "time": "09:00"}, "time"),
        ("skip", BINS, {"time": "09:00"}, None),
        ("move_ring", PILLS, {}, "to_time"),
        ("move_ring", PILLS, {"to_time": "11:00"}, "to_time"),
        ("move_ring", BINS, {}, "to_date"),
    ],
)
def test_a_ring_that_it_lacks_or_a_place_that_it_cannot_go_is_asked_about(action, todo, fields, asked):
    assert getattr(prepare(action, todo, **fields), "field", None) == asked


@pytest.mark.parametrize(
    ("action", "todo", "fields", "reason"),
    [
        ("skip", ONCE, {}, "does not repeat"),
        ("skip", replace(BINS, repeat="FREQ=DAILY;COUNT=1"), {}, "last time"),
        ("skip", replace(PILLS, done=True), {}, "no such open"),
        ("move_ring", BINS, {"to_time": "09:00"}, "has no time"),
        ("move_ring", Todo("Piano", None, "UTC", number=1), {"to_date": "2031-03-22"}, "has no date"),
    ],
)
def test_what_cannot_be_skipped_or_moved_is_refused(action, todo, fields, reason):
    with pytest.raises(Refused, match=reason):
        prepare(action, todo, **fields)


def test_a_preview_of_many_times_says_their_step():
    later = ["11:00", "13:00", "15:00", "17:00"]
    fields = {"description": "Water", "date": "2030-01-08", "time": "09:00", "later_times": later}
    assert Desk().call("reminder.propose_create", **fields, repeat="FREQ=DAILY").splitlines()[2:-1] == [
        "Repeats: Every day, every 2 hours from 09:00 to 17:00 (UTC), from 2030-01-08",
        "Next: Tuesday 2030-01-08 09:00",
        "Tuesday 2030-01-08 11:00",
        "Tuesday 2030-01-08 13:00",
    ]


@pytest.mark.parametrize(
    ("off", "more", "is_asked"),
    [([], {}, False), (["lists"], {}, True), ([], {"time": "?"}, True), ([], {"words": "rent monthly at 9am"}, True)],
)
def test_a_repeat_is_asked_for_a_time_only_if_it_needs_one(off, more, is_asked):
    fields = {"description": "Rent", "date": "2030-02-01", "repeat": "FREQ=MONTHLY"}
    shown = Desk(off).call("reminder.propose_create", **fields, **more)
    assert ("At what time?" in shown, "[Approve todo]" in shown) == (is_asked, not is_asked)


def test_a_monthly_repeat_that_moves_to_the_31st_takes_a_short_months_last_day():
    preview = change(replace(BINS, repeat="FREQ=MONTHLY"), date="2031-03-31").preview
    assert preview.lines["New due"] == "Monday 2031-03-31, every month on the 31st (or the last day of a shorter month)"
