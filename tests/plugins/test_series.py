"""A todo's occurrences, compared with what dateutil makes of the same rule and of the calendar file."""

from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
import vobject
from dateutil import rrule, tz
from dateutil.relativedelta import relativedelta
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso import Refused, Todo
from sayso.repeats import days, describe, in_short_months, normalize
from sayso.series import MOST_EXCEPTIONS
from sayso_shared.todos.calendar import write_calendar

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
NOW = datetime(2031, 1, 15, 7, tzinfo=UTC)  # A Wednesday.
TWICE = Todo("Pills", NOW.date(), "UTC", time(8), "FREQ=DAILY", later_times=(time(20, 30),)).begun(NOW)
RENT = Todo("Rent", NOW.date(), "UTC", repeat="FREQ=MONTHLY;BYMONTHDAY=1").begun(NOW)
RULES = st.sampled_from(
    [
        "FREQ=DAILY;COUNT=9",
        "FREQ=DAILY;INTERVAL=3;UNTIL=20310220",
        "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,SU;COUNT=7",
        "FREQ=MONTHLY;BYMONTHDAY=15,30;COUNT=8",
        "FREQ=MONTHLY;BYDAY=-1SU;UNTIL=20311026",
    ]
)
TIMES = st.lists(st.builds(time, st.sampled_from([0, 1, 2, 3, 9, 23]), st.sampled_from([0, 30])), max_size=4)


def local(text):
    return datetime.fromisoformat(f"2031-{text}")


def at(text):
    return local(text).replace(tzinfo=UTC)


def rung(todo, now):
    """Return the reminder as it stands once its next ring has come."""
    return todo.with_rings(next(todo.coming(now), None), todo.next_ring)


def in_calendar(todo):
    """Return the local times at which a calendar app shows the todo."""
    file = vobject.readOne(b"".join(write_calendar([todo])).decode(), validate=True)
    assert len({event.uid.value for event in file.vevent_list}) == len(file.vevent_list)
    starts = [each for event in file.vevent_list for each in event.getrruleset() or [event.dtstart.value]]
    return sorted(datetime.fromisoformat(each.isoformat()).replace(tzinfo=None) for each in starts)


@seeded
@given(
    RULES,
    TIMES.filter(bool),
    st.sampled_from([date(2031, 1, 20), date(2031, 3, 27), date(2031, 10, 1), date(2031, 10, 22)]),
    st.sampled_from(["Europe/Berlin", "Australia/Sydney", "UTC"]),
)
def test_a_reminder_rings_at_the_moments_that_dateutil_finds_across_clock_changes(rule, times, start, zone):
    todo = Todo("Pills", start, zone, repeat=rule).at(times).begun(NOW)
    expected = set()
    for day in rrule.rrulestr(todo.repeat, dtstart=datetime.combine(todo.date, time())):
        for wanted in (datetime.combine(day, each, ZoneInfo(zone)) for each in times):
            exists = wanted if tz.datetime_exists(wanted) else wanted.replace(hour=3, minute=0)
            expected.add(exists.astimezone(UTC))
    rings = []
    while todo.rings_at:
        rings.append(todo.rings_at)
        todo = rung(todo, rings[-1]).completed(rings[-1])
    assert rings == sorted(expected)
    assert todo.done or not rings


@seeded
@given(RULES, TIMES, st.data())
def test_the_list_and_the_calendar_agree_with_a_plain_set_after_any_skips_moves_and_dones(rule, times, data):
    now = at("01-14 00:00")
    todo = Todo("Pills", date(2031, 1, 15), "Asia/Kolkata", repeat=rule, id="a").at(times).begun(now)
    on_days = rrule.rrulestr(todo.repeat, dtstart=datetime.combine(todo.date, time()))
    left = {datetime.combine(day, each) for day in on_days for each in times or [time()]}
    for verb in data.draw(st.lists(st.sampled_from(["skip", "move", "done"]), max_size=6)):
        one = min(left) if verb == "done" else data.draw(st.sampled_from(sorted(left)))
        left.remove(one)
        if verb == "move":
            hour = data.draw(st.sampled_from([*times, time(12)])) if times else time()
            left.add(to := datetime.combine(date(2031, 1, data.draw(st.integers(15, 22))), hour))
            todo = todo.moving(one, to, now)
        else:
            todo = todo.skipping([one], now) if verb == "skip" else todo.completed(now)
        assert list(todo.pending()) == sorted(left)
    assert in_calendar(todo) == sorted(left)


@seeded
@given(
    st.sampled_from([date(2031, 1, 29), date(2031, 1, 30), date(2031, 1, 31), date(2032, 2, 29)]), st.integers(1, 12)
)
def test_a_new_repeat_takes_the_last_day_of_a_month_that_lacks_its_own(start, step):
    for rule, months in (f"FREQ=MONTHLY;INTERVAL={step}", step), (f"FREQ=YEARLY;INTERVAL={step}", 12 * step):
        todo = Todo("Rent", start, "UTC", repeat=normalize(rule)).begun(NOW)
        expected = [start + relativedelta(months=months * each) for each in range(9)]
        assert normalize(todo.repeat) == todo.repeat == in_short_months(todo.repeat, start)
        assert [each.date() for each in islice(todo.pending(), 9)] == expected
        assert [each.date() for each in rrule.rrulestr(todo.repeat, dtstart=todo.due_at)[:9]] == expected


@pytest.mark.parametrize(
    ("rule", "first", "words"),
    [
        ("FREQ=MONTHLY;BYMONTHDAY=31", "02-28", "month on the 31st (or the last day of a shorter month)"),
        ("FREQ=MONTHLY;BYMONTHDAY=30,5", "02-05", "month on the 5th and 30th (or the last day of a shorter month)"),
        ("FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=29", "02-28", "year on the 29th of February (or the 28th in other years)"),
        ("FREQ=MONTHLY;BYMONTHDAY=28", "02-28", "month on the 28th"),
    ],
)
def test_a_short_month_counts_from_the_start_and_is_worded(rule, first, words):
    todo = Todo("Rent", date(2031, 2, 1), "UTC", repeat=rule).begun(NOW)
    assert (todo.due_at, describe(todo.repeat, todo.date)) == (local(first), f"every {words}")


def test_a_stored_repeat_on_the_31st_keeps_its_days():
    todo = Todo("Rent", date(2031, 1, 31), "UTC", time(9), "FREQ=MONTHLY").scheduled(NOW).completed(NOW)
    assert (todo.repeat, todo.due) == ("FREQ=MONTHLY", date(2031, 3, 31))
    assert next(days("FREQ=MONTHLY;BYMONTHDAY=30", date(2031, 2, 1))) == date(2031, 3, 30)


@pytest.mark.parametrize(
    "parts", ["1,15;BYSETPOS=-1", "28,30;BYSETPOS=-1", "15,30,-1;BYSETPOS=2,1", "5,-1;BYSETPOS=1,"]
)
def test_other_places_among_days_of_the_month_are_refused(parts):
    with pytest.raises(ValueError, match=r"^$"):
        normalize(f"FREQ=MONTHLY;BYMONTHDAY={parts}")


def test_done_settles_the_ring_that_came_and_undo_brings_it_back():
    morning = rung(TWICE, at("01-15 08:00"))
    assert morning.when == "Wednesday 2031-01-15 at 08:00, every day, at 08:00 and 20:30"
    assert morning.completed(at("01-15 08:05")).due_at == local("01-15 20:30")
    assert morning.reopened(at("01-15 08:06")) == morning


def test_a_day_of_several_times_is_done_with_its_last():
    evening = replace(TWICE, repeat=None).completed(NOW)
    assert (evening.done, evening.when) == (False, "Wednesday 2031-01-15 at 20:30")
    assert evening.completed(NOW).done


def test_a_repeat_with_no_time_never_rings_and_stays_overdue_until_it_is_done():
    late = at("03-05 12:00")
    assert (RENT.rings_at, list(RENT.rings(NOW)), RENT.group(late.date())) == (None, [], "Overdue")
    assert RENT.completed(late).due == date(2031, 4, 1)
    assert RENT.reopened(late) == RENT
    moved = RENT.moving(RENT.due_at, local("03-06"), late)
    assert moved.when == "Thursday 2031-03-06 (moved), every month on the 1st"
    assert moved.completed(late).due == date(2031, 4, 1)


def test_a_ring_that_moves_to_a_time_that_has_passed_is_due_there():
    weekly = rung(replace(TWICE, repeat="FREQ=WEEKLY", later_times=()), at("01-15 08:00"))
    moved = weekly.moving(weekly.due_at, local("01-17 08:00"), at("01-17 12:00"))
    assert (moved.due_at, moved.rings_at) == (local("01-17 08:00"), at("01-22 08:00"))


def test_the_last_occurrence_cannot_be_skipped_nor_can_too_many():
    with pytest.raises(Refused, match="last time"):
        replace(RENT, repeat="FREQ=MONTHLY;COUNT=1").skipping([RENT.due_at], NOW)
    with pytest.raises(Refused, match="Too much"):
        TWICE.skipping(islice(TWICE.pending(), MOST_EXCEPTIONS + 1), NOW)


def test_exceptions_that_are_over_are_forgotten():
    later = NOW + timedelta(2)
    todo = TWICE.skipping([TWICE.due_at], NOW).scheduled(later)
    assert todo.skipping([todo.due_at], later).skipped == (local("01-17 08:00"),)
