"""What a change makes of a saved todo, and what a list shows of a repeat."""

import datetime
from dataclasses import replace
from types import SimpleNamespace

import pytest
from pydantic import TypeAdapter

from sayso import Day, Person, Refused, Todo
from sayso.calls import Calls, Context
from sayso_plugins import agenda, reminder
from sayso_shared.chat.previews import complete

NOW = datetime.datetime(2031, 3, 19, 12, tzinfo=datetime.UTC)  # A Wednesday.
MONDAY = datetime.date(2031, 3, 24)
PLAIN = Todo("Bins", MONDAY, "UTC", number=1)
MONDAYS = replace(PLAIN, time=datetime.time(9), repeat="FREQ=WEEKLY;BYDAY=MO", rings_on=MONDAY)
RUNG = replace(MONDAYS, date=datetime.date(2031, 3, 3), rang_on=datetime.date(2031, 3, 17))
DONE_TODAY = replace(MONDAYS, date=RUNG.date, repeat="FREQ=DAILY", rings_on=datetime.date(2031, 3, 20))


def change(todo, plugins=("reminder",), **fields):
    context, todos = Context(Person("UTC", NOW, plugins)), SimpleNamespace(get_many=lambda _: [todo])
    return Calls(agenda.plugin).prepare("propose_change", {"todo": "1"} | fields, context, {"TodoReader": todos})


@pytest.mark.parametrize(
    ("todo", "fields", "due"),
    [
        (MONDAYS, {"repeat": "FREQ=WEEKLY;BYDAY=FR"}, "Friday 2031-03-21 at 09:00, every Friday (UTC)"),
        (MONDAYS, {"repeat": "FREQ=WEEKLY;INTERVAL=2"}, "Monday 2031-03-24 at 09:00, every 2 weeks on Monday (UTC)"),
        (RUNG, {"repeat": "FREQ=DAILY;COUNT=1"}, "Thursday 2031-03-20 at 09:00, every day, once (UTC)"),
        (PLAIN, {"repeat": "FREQ=DAILY", "time": "08:00"}, "Monday 2031-03-24 at 08:00, every day (UTC)"),
        (MONDAYS, {"repeat": None}, "Monday 2031-03-24 at 09:00 (UTC)"),
        (RUNG, {"repeat": None}, "Monday 2031-03-17 at 09:00 (UTC)"),
        (RUNG, {"repeat": None, "date": "2031-03-25"}, "Tuesday 2031-03-25 at 09:00 (UTC)"),
        (RUNG, {"time": None}, "Monday 2031-03-17, every Monday"),
        (RUNG, {"time": None, "repeat": None}, "Monday 2031-03-17"),
        (
            MONDAYS.moving(MONDAYS.due_at, MONDAYS.due_at + datetime.timedelta(1, hours=9), NOW),
            {"time": None},
            "Tuesday 2031-03-25 (moved), every Monday",
        ),
        (
            replace(
                MONDAYS,
                later_times=(datetime.time(20),),
                skipped=tuple(MONDAYS.due_at + datetime.timedelta(d, hours=h) for d, h in [(7, 0), (14, 0), (14, 11)]),
            ),
            {"time": None},
            "Monday 2031-03-24, every Monday, but not Monday 2031-04-07",
        ),
        (
            replace(MONDAYS, rings_on=datetime.date(2031, 3, 21)),
            {"repeat": "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO"},
            "Monday 2031-03-24 at 09:00, every 2 weeks on Monday (UTC)",
        ),
        (
            replace(DONE_TODAY, time=datetime.time(23)),
            {"repeat": "FREQ=WEEKLY;BYDAY=WE"},
            "Wednesday 2031-03-26 at 23:00, every Wednesday (UTC)",
        ),
        (
            replace(MONDAYS, date=datetime.date(2031, 6, 2), rings_on=datetime.date(2031, 6, 2)),
            {"repeat": "FREQ=WEEKLY;BYDAY=FR"},
            "Friday 2031-06-06 at 09:00, every Friday (UTC)",
        ),
        (DONE_TODAY, {"time": "20:00"}, "Thursday 2031-03-20 at 20:00, every day (UTC)"),
    ],
)
def test_a_repeat_or_a_time_is_changed_or_taken_off(todo, fields, due):
    prepared = change(todo, **fields)
    assert (prepared.preview.lines["New due"], prepared.content) == (due, {"todo": "#1"} | fields)
    assert complete(prepared.preview, prepared.content, is_trusted=True).lines == prepared.preview.lines


@pytest.mark.parametrize(
    ("todo", "fields", "question"),
    [
        (PLAIN, {"later_times": ["20:00"]}, "Later times need a first one. At what time?"),
        (PLAIN, {"time": "soon"}, "At what time?"),
        (MONDAYS, {"repeat": "FREQ=HOURLY"}, "but not like that"),
        (MONDAYS, {"repeat": "FREQ=DAILY;UNTIL=20300101"}, "would never ring"),
        (MONDAYS, {"date": "2031-03-25"}, "It now repeats every Monday. How often"),
    ],
)
def test_a_change_that_cannot_stand_is_asked_about(todo, fields, question):
    assert question in change(todo, **fields).text


def test_giving_an_important_todo_a_time_says_that_it_will_ring_again():
    assert "rings again" in change(replace(PLAIN, important=True), time="09:00").preview.lines["New important"]
    assert "New important" not in change(replace(MONDAYS, important=True), time="10:00").preview.lines


def test_without_reminders_a_repeat_can_only_be_taken_off():
    assert change(MONDAYS, (), repeat=None).preview
    with pytest.raises(Refused, match="not available"):
        change(MONDAYS, (), repeat="FREQ=DAILY")


def test_a_preview_of_several_times_today_says_which_rings_first():
    fields = {"description": "Pills", "date": "2031-03-19", "time": "08:00", "later_times": ["20:00"]}
    prepared = Calls(reminder.plugin).prepare("propose_create", fields, Context(Person("UTC", NOW)), {})
    assert complete(prepared.preview, prepared.content, is_trusted=True).lines == {
        "Task": "Pills",
        "When": "Wednesday 2031-03-19 at 08:00 and 20:00 (UTC)",
        "First ring": "At 20:00, since it is too late for any earlier one",
    }


def test_a_new_reminders_repeat_can_be_taken_off():
    fields = {"description": "Bins", "date": "2031-03-24", "time": "09:00"}
    context = Context(Person("UTC", NOW))
    assert Calls(reminder.plugin).check("propose_create", fields | {"repeat": None}, context, {}) == fields


@pytest.mark.parametrize(
    ("rule", "days"),
    [
        ("FREQ=WEEKLY;INTERVAL=2;BYDAY=TU", ["03-25", "04-08", "04-22"]),
        ("FREQ=MONTHLY;INTERVAL=3", ["06-19", "09-19", "12-19"]),
        ("FREQ=DAILY;COUNT=1", ["03-20"]),
    ],
)
def test_a_new_repeat_counts_from_its_first_ring(rule, days):
    fields = {"description": "Bins", "date": "2031-03-19", "time": "09:00", "repeat": rule}
    preview = Calls(reminder.plugin).prepare("propose_create", fields, Context(Person("UTC", NOW)), {}).preview
    assert [line.split()[1][5:] for line in preview.lines["Next"].splitlines()] == days


def test_a_change_after_a_move_starts_from_the_day_and_time_that_the_person_sees():
    evening = Todo("Call", MONDAY, "America/Los_Angeles", datetime.time(20), rings_on=MONDAY, number=1)
    lines = change(evening, time="09:00").preview.lines
    assert (lines["Due"], lines["New due"]) == ("Tuesday 2031-03-25 at 03:00", "Tuesday 2031-03-25 at 09:00 (UTC)")


@pytest.mark.parametrize("day", ["2200-01-01", "9998-01-05"])
def test_nothing_is_planned_beyond_the_horizon(day):
    assert listing([MONDAYS], **{"from": day}).text == "Nothing is due then."
    assert "1900 to 2199" in change(PLAIN, date=day).text
    assert "1900 to 2199" in change(MONDAYS, repeat=f"FREQ=DAILY;UNTIL={day}").text


def test_a_list_for_the_calendars_last_day_is_refused_in_plain_words():
    assert listing([MONDAYS], **{"from": "9999-12-31"}).text == "The year 9999 is too far off. For which day?"


def test_a_day_that_is_not_planned_for_may_lie_in_any_century():
    assert TypeAdapter(Day).validate_python("1890-03-01") == datetime.date(1890, 3, 1)


def test_a_list_says_until_when_a_reminder_is_snoozed():
    snoozed = replace(RUNG, snoozed_until=NOW + datetime.timedelta(minutes=15))
    assert listing([snoozed]).lines[1] == ("#1 Mon 17 Mar 09:00 (repeats, snoozed until 12:15)", "Bins")


def listing(stored, **fields):
    def search(*, start=None, end=None, **_):
        found = [todo for todo in stored if (start or todo.due) <= todo.due <= (end or todo.due)]
        return found, len(found)

    todos = SimpleNamespace(search=search)
    return Calls(agenda.plugin).answer("list", fields, Context(Person("UTC", NOW)), {"TodoReader": todos})


def test_a_repeat_is_listed_on_its_later_days_too_but_without_a_button():
    answer = listing([MONDAYS, PLAIN], **{"from": "2031-03-25", "to": "2031-04-06"})
    assert (answer.lines, answer.shortcuts) == ([("Repeating", ""), ("#1 Mon 31 Mar 09:00", "Bins")], ())
    assert listing([MONDAYS], **{"from": "2031-03-25", "to": "2031-03-30"}).text == "Nothing is due then."
    assert listing([MONDAYS], to="2031-03-18").text == "Nothing is overdue."
