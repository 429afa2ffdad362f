from datetime import UTC, date, datetime, time

import pytest

from sayso_runtime.interpreter.background import Background
from sayso_runtime.interpreter.sentences import read_sentence
from sayso_runtime.interpreter.wishes import Schedule, Vague

DAILY, WEEKDAYS, TOMORROW = "FREQ=DAILY", "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR", date(2030, 3, 7)


def read(text):
    return read_sentence(text, Background(datetime(2030, 3, 6, 10, tzinfo=UTC), has_reminders=True))


@pytest.mark.parametrize(
    ("words", "times", "day", "rule"),
    [
        ("at 8am and 8:30pm", "08:00 20:30", None, None),
        ("every day at 8am and 8:30pm", "08:00 20:30", None, DAILY),
        ("at 8pm and 8am daily", "08:00 20:00", None, DAILY),
        ("every day at 8 in the morning and 10 at night", "08:00 22:00", None, DAILY),
        ("tomorrow at 9am and at 5pm", "09:00 17:00", TOMORROW, None),
        ("at 8, 12 and 4 on weekdays", "08:00 12:00 16:00", None, WEEKDAYS),
        ("every day at 07:30, noon, and 19:00", "07:30 12:00 19:00", None, DAILY),
        ("at 8am and 8pm for 7 days", "08:00 20:00", None, DAILY + ";COUNT=7"),
        ("at 8am and 8pm for a week", "08:00 20:00", None, DAILY + ";COUNT=7"),
        ("twice a day at 6 and 6", "06:00 18:00", None, DAILY),
        ("3 times a day at 8, 2 and 8 for 5 days", "08:00 14:00 20:00", None, DAILY + ";COUNT=5"),
        ("every 2 hours from 9 to 5", "09:00 11:00 13:00 15:00 17:00", None, DAILY),
        ("from 9 to 5 every 3 hours on weekdays", "09:00 12:00 15:00", None, WEEKDAYS),
        ("tomorrow every half hour between 2 and 3pm", "14:00 14:30 15:00", TOMORROW, None),
        ("hourly 9-11 until Friday", "09:00 10:00 11:00", None, DAILY + ";UNTIL=20300308"),
        ("every 90 minutes from 9am until noon", "09:00 10:30 12:00", None, DAILY),
        ("every 8 hours starting at 6am", "06:00 14:00 22:00", None, DAILY),
        ("every 3 hours from 10pm to 4am", "01:00 04:00 22:00", None, DAILY),
    ],
)
def test_several_times_make_one_schedule(words, times, day, rule):
    first, *later = map(time.fromisoformat, times.split())
    for text in f"Oil the gate {words}", f"Remind me {words} to oil the gate":
        sentence = read(text)
        assert (sentence.description, sentence.schedule) == ("Oil the gate", Schedule(day, first, rule, tuple(later)))


@pytest.mark.parametrize(
    "words",
    [
        "twice a day",
        "twice a day at 8",
        "3 times a day at 8 and 4",
        "every 5 minutes from 9 to 5",
        "every 0 hours from 9 to 5",
        "every 7 hours from 6am",
        "every day at 8am and 8pm EST",
    ],
)
def test_times_that_are_not_certain_are_asked_for(words):
    sentence = read(f"Oil the gate {words}")
    assert (sentence.description, sentence.schedule) == ("Oil the gate", Schedule(None, Vague.TIME, DAILY))


@pytest.mark.parametrize(
    "text",
    ["Call Al between 9am and 5pm", "Buy bread at 9 and 5 apples", 'Read "At 8 and 9, dear"', "Read pages 8 and 9"],
)
def test_other_pairs_of_numbers_are_no_list_of_times(text):
    assert read(text).schedule.later_times is None


def test_one_new_time_replaces_several():
    several = Schedule(time=time(8), later_times=(time(20),))
    assert (several | Schedule(time=time(9))).later_times == ()
    assert (several | Schedule(TOMORROW)).later_times == (time(20),)
