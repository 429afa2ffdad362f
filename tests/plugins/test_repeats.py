import datetime
import re
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
from dateutil.rrule import rrulestr
from hypothesis import given
from hypothesis import strategies as st

from sayso import Preview
from sayso.horizon import LAST_DAY
from sayso.repeats import SUPPORTED, days, describe, in_short_months, moment, normalize
from sayso_shared.chat.previews import complete

START = datetime.date(2031, 1, 15)  # A Wednesday.
# Only `in_short_months` may give a rule both days of the month and their places.
RULES = st.from_regex(SUPPORTED.pattern.replace("[0-9]{8}", "20[3-4][0-9]0[1-9]15"), fullmatch=True).filter(
    lambda rule: not re.search("BYMONTHDAY.*BYSETPOS", rule)
)


@pytest.mark.parametrize(
    ("rule", "words", "first_two"),
    [
        ("RRULE:freq=daily;interval=1", "every day", "01-15 01-16"),
        ("FREQ=DAILY;INTERVAL=3;COUNT=4", "every 3 days, 4 times", "01-15 01-18"),
        ("FREQ=DAILY;BYDAY=MO,TU,WE,TH,FR", "every weekday", "01-15 01-16"),
        ("FREQ=WEEKLY", "every Wednesday", "01-15 01-22"),
        ("BYDAY=MO,FR;INTERVAL=2;FREQ=WEEKLY", "every 2 weeks on Monday and Friday", "01-17 01-27"),
        ("FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,TU,WE,TH,FR", "every 2 weeks on weekdays", "01-15 01-16"),
        ("FREQ=MONTHLY;BYMONTHDAY=-1", "every month on the last day", "01-31 02-28"),
        ("FREQ=MONTHLY;BYMONTHDAY=1,22", "every month on the 1st and 22nd", "01-22 02-01"),
        ("FREQ=MONTHLY;BYDAY=+1MO", "every month on the first Monday", "02-03 03-03"),
        ("FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1", "every month on the last weekday", "01-31 02-28"),
        ("FREQ=YEARLY;BYMONTH=3;BYMONTHDAY=3", "every year on the 3rd of March", "03-03 03-03"),
        ("FREQ=DAILY;UNTIL=20310115T235959Z", "every day, until 2031-01-15", "01-15"),
        ("FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30", "every year on the 30th of February", ""),
    ],
)
def test_a_rule_has_words_and_days(rule, words, first_two):
    rule = normalize(rule)
    assert describe(rule, START) == words
    assert " ".join(f"{day:%m-%d}" for day in islice(days(rule, START), 2)) == first_two


@pytest.mark.parametrize(
    ("words", "is_trusted", "added"),
    [
        ("Every Wednesday, 3 times", True, False),
        ("Every Wednesday", True, True),
        ("every Wednesday, 3 times", False, True),
    ],
)
def test_a_preview_gets_the_raw_rule_unless_a_built_in_plugin_says_all_of_it(words, is_trusted, added):
    preview = Preview("Reminder", {"Task": "Part 1234-56-78", "When": f"{words}, from {START}"})
    assert ("Repeat" in complete(preview, {"repeat": "FREQ=WEEKLY;COUNT=3"}, is_trusted=is_trusted).lines) == added


PARTS = [
    *(
        "INTERVAL=2",
        "INTERVAL=12",
        "INTERVAL=0",
        "BYDAY=MO",
        "BYDAY=-1FR",
        "BYDAY=XX",
        "BYMONTHDAY=31",
        "BYMONTHDAY=-1",
    ),
    *("BYMONTH=2", "BYSETPOS=1", "COUNT=3", "UNTIL=20320101", "UNTIL=1", "BYHOUR=9", "", "\n"),
]


@given(
    st.sampled_from(["DAILY", "WEEKLY", "MONTHLY", "YEARLY", "HOURLY"]),
    st.lists(st.sampled_from(PARTS), max_size=3),
    st.dates(datetime.date(2030, 1, 1), datetime.date(2033, 1, 1)),
)
def test_any_rule_is_refused_or_can_be_said_and_walked(frequency, parts, start):
    try:
        rule = normalize(";".join([f"FREQ={frequency}", *parts]))
    except ValueError:
        return
    found = list(islice(days(rule, start), 4))
    assert (normalize(rule), describe(rule, start)[:5]) == (rule, "every")
    assert found == sorted(set(found))
    if found and "COUNT" not in rule:  # Any day of a series can stand for its first.
        assert list(islice(days(rule, found[-1]), 2)) == list(islice(days(rule, start), len(found) - 1, len(found) + 1))


@given(
    RULES,
    st.booleans(),
    st.dates(datetime.date(2020, 1, 1), datetime.date(2033, 1, 1)),
    st.dates(datetime.date(2020, 1, 1), datetime.date(2040, 1, 1)),
)
def test_a_series_has_the_days_that_dateutil_finds_from_any_day_on(rule, is_new, start, since):
    rule = in_short_months(rule, start) if is_new else rule
    if found := list(islice(days(rule, start), 1)):  # Where there is none, dateutil searches for a long time.
        theirs = (at.date() for at in rrulestr(rule, dtstart=datetime.datetime.combine(start, datetime.time())))
        expected = [day for day in islice((day for day in theirs if day >= since), 5) if day <= LAST_DAY]
        assert (found[0] >= start, list(islice(days(rule, start, since), 5))) == (True, expected)


@pytest.mark.parametrize("rule", [None, "FREQ=DAILY", "FREQ=MONTHLY;BYDAY=1MO", "FREQ=YEARLY;INTERVAL=999;COUNT=999"])
def test_no_series_goes_beyond_the_horizon(rule):
    assert list(days(rule, datetime.date.min, LAST_DAY + datetime.timedelta(1))) == []
    assert list(days(rule, datetime.date.max)) == []


@given(
    st.dates(datetime.date(2031, 3, 1), datetime.date(2031, 11, 30)),
    st.integers(0, 239),
    st.sampled_from(["Europe/Berlin", "America/Santiago", "Australia/Lord_Howe"]),
)
def test_a_moment_is_the_local_time_or_the_next_that_exists(day, minutes, zone):
    wanted = datetime.datetime.combine(day, datetime.time(*divmod(minutes, 60)))
    shown = moment(day, wanted.time(), zone).astimezone(ZoneInfo(zone)).replace(tzinfo=None)
    assert datetime.timedelta(0) <= shown - wanted <= datetime.timedelta(hours=1)
