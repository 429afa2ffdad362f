from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.dates import due_date, verdict
from sayso_runtime.interpreter.provider import Interpreter
from tests.interpreter.turns import FRIDAY, MONDAY, TODAY, TOMORROW, act, meanings, turn

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
days = st.dates(date(2024, 1, 1), date(2090, 1, 1))

CERTAIN = {
    "2030-03-06": ["today", "tonight", "this Wednesday", "by end of day", "later today"],
    TOMORROW: ["tomorrow", "tmrw", "tomorrow morning", "first thing tomorrow", "sometime tomorrow"],
    FRIDAY: ["on Friday", "by Fri", "Friday", "this coming Friday", "the day after tomorrow", "on Friday the 8th"],
    MONDAY: ["next Monday", "on Monday next week", "next week on Monday", "in three working days", "in 5 days"],
    "2030-03-13": ["on Wednesday", "Wed", "in a week", "a week from today", "in one week's time"],
    "2030-03-14": ["next Thursday", "a week from tomorrow", "in a week and a day"],
    "2030-03-15": ["a week on Friday", "two Fridays from now", "on the 15th", "on 3/15", "on 15/3", "by 15.03.2030"],
    "2030-03-22": ["the Friday after next", "on Friday in two weeks", "on Fri, Mar 22", "on 22-Mar-30"],
    "2030-03-31": ["by the end of the month", "on the last day of March", "on the thirty-first"],
    "2030-04-01": ["on the 1st", "on the first of next month", "on the first Monday in April", "on April 1st, 2030"],
    "2030-04-22": ["on Easter Monday", "the Monday after Easter"],
    "2030-12-24": ["on Christmas Eve"],
    "2030-12-23": ["two days before Christmas", "on 2030-12-23", "on the 23rd of December"],
    "2031-01-09": ["on January 9", "on 9 Jan next year", "on Jan. 9 '31"],
    "2030-03-05": ["yesterday", "on 2030-03-05", "last Tuesday"],
}
UNCLEAR = {
    "range": ["March 12-14", "Monday to Friday", "between the 10th and the 12th", "on 12 or 13 May", "Mon-Fri"],
    "vague": ["next week", "this weekend", "in May", "soon", "in a few days", "in mid-April", "then", "after Friday"],
    "two-way": ["on 3/4", "on 05/06/2031", "by 1.2.2031"],
    "impossible": ["on February 30", "on 2030-13-01", "on 31/31", "on the fifth Monday of March"],
    "contradictory": ["on Monday, March 12", "on Friday the 13th", "tomorrow, Friday"],
    "competing": ["today or tomorrow", "on Monday and Tuesday", "not tomorrow", "any day but Friday"],
}


@pytest.mark.parametrize(("words", "day"), [(words, day) for day, phrases in CERTAIN.items() for words in phrases])
def test_a_certain_day_is_found_anywhere_in_the_sentence(words, day):
    for text in (f"Oil the gate {words}", f"Remind me {words} to oil the gate", f"{words}, I need to oil the gate"):
        assert turn(text) == {"description": "Oil the gate", "date": day}, text


@pytest.mark.parametrize("words", [words for phrases in UNCLEAR.values() for words in phrases])
def test_anything_but_one_certain_day_is_left_for_the_core_to_ask(words):
    assert turn(f"Remind me to oil the gate {words}") == {"description": "Oil the gate"}


@pytest.mark.parametrize(("words", "found"), [("in 24 hours", {"date": TOMORROW}), ("twice a week", {})])
def test_without_reminders_a_time_or_a_repeat_leaves_only_its_day(words, found):
    assert turn(f"Remind me {words} to oil the gate", catalog=["todo"]) == {"description": "Oil the gate", **found}


@pytest.mark.parametrize(
    "description",
    [
        "Call May",
        "Call May 3 times",
        "File form 1099",
        "Order 3/4 inch screws",
        "Order a drill bit 5/16",
        "Read chapter 12",
        "Read pages 12/13",
        "Buy Sun cream",
        "March to the shop",
        "Send the Monday report",
        "Order the Sunday roast",
        "Prepare for Friday's review",
        "Ask Sam about Tuesday",
        "Pay the April 15 invoice",
        "Meet Ana on the 3rd floor",
        "Wrap Christmas presents",
        "Upgrade to 3.12.25",
        "Open https://example.org/2030-05-01/today",
        "Print notes-2030-05-01.txt",
        'Watch "Friday the 13th" again',
        "Read John 3:16",
        "Book the 9:15 train",
        "Buy salt and pepper",
        "Call Dr. Smith",
        "Update the README",
    ],
)
def test_words_that_only_look_like_a_date_stay_in_the_description(description):
    assert turn(description) == {"description": description}
    assert turn(f"{description} tomorrow") == {"description": description, "date": TOMORROW}


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("Book a table for Friday", {"description": "Book a table", "date": FRIDAY}),
        ("Book a table for Friday tomorrow", {"description": "Book a table for Friday", "date": TOMORROW}),
        ("Remind me tomorrow that rent is due on Monday", {"description": "Rent is due on Monday", "date": TOMORROW}),
        ("Tell Al on Friday we leave on Monday", {"description": "Tell Al on Friday we leave on Monday"}),
        ("Pay the bill I got on Monday", {"description": "Pay the bill I got on Monday"}),
        ("Bake a day before the fair on Friday", {"description": "Bake a day before the fair on Friday"}),
        ("Ring Al on Friday, not Monday", {"description": "Ring Al", "date": FRIDAY}),
        ("Ring Al on Friday, no wait, Monday", {"description": "Ring Al", "date": MONDAY}),
    ],
)
def test_of_two_days_only_a_clearly_better_one_is_taken(text, fields):
    assert turn(text) == fields


@seeded
@given(days, st.integers(0, 360), st.sampled_from(["%Y-%m-%d", "%B %d", "%d %b %Y", "%A, %B %d, %Y", "%a %d %B"]))
def test_a_written_date_is_read_back(today, ahead, style):
    day = today + timedelta(ahead)
    assert turn(f"Oil the gate on {day:{style}}", today=today) == {"description": "Oil the gate", "date": str(day)}


@seeded
@given(days, days)
def test_a_date_in_digits_is_taken_only_if_it_reads_one_way(today, day):
    certain = day.day > 12 or day.day == day.month
    for style in ("%d/%m/%Y", "%m/%d/%Y"):
        assert turn(f"Oil the gate on {day:{style}}", today=today).get("date") == (str(day) if certain else None)


@seeded
@given(days, st.integers(0, 6))
def test_next_weekday_is_in_the_next_monday_to_sunday_week(today, weekday):
    day = today + timedelta(7 - today.weekday() + weekday)
    assert turn(f"Oil the gate next {day:%A}", today=today)["date"] == str(day)


@seeded
@given(days, st.integers(0, 360), st.integers(1, 6))
def test_a_weekday_that_contradicts_its_date_is_never_taken(today, ahead, off_by):
    day = today + timedelta(ahead)
    assert "date" not in turn(f"Oil the gate on {day + timedelta(off_by):%A} {day:%d %B %Y}", today=today)


@pytest.mark.parametrize(
    ("text", "expected", "result"),
    [
        ("Oil the gate tomorrow", TOMORROW, "right"),
        ("Oil the gate yesterday", "ask", "right"),
        ("Oil the gate tomorrow", FRIDAY, "wrong date"),
        ("hello", FRIDAY, "asked needlessly"),
        ("Oil the gate tomorrow", "ask", "should have asked"),
    ],
)
def test_the_benchmark_tells_the_four_outcomes_apart(text, expected, result):
    assert verdict(expected, due_date(Interpreter(meanings()), text, TODAY)) == result


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("gym mon wed fri at 7am", {"description": "Gym", "repeat": "FREQ=WEEKLY;BYDAY=MO,WE,FR"}),
        ("Mum's birthday is on Friday", {"description": "Mum's birthday", "date": FRIDAY}),
        ("remind me later to call Al on Friday", {"description": "Call Al", "date": FRIDAY}),
        ("remind me to water every day from the shed at 7", {"repeat": "FREQ=DAILY"}),
        ("what's due since Monday?", {"from": "2030-03-04"}),
    ],
)
def test_the_words_around_a_day_are_read_with_it(text, expected):
    assert turn(text).items() >= expected.items()


def test_an_hour_that_runs_into_the_errand_is_asked_about():
    assert act("tomorrow at 9 standup") == ("reminder.propose_create", {"description": "Standup", "date": TOMORROW})
