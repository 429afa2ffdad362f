from datetime import datetime, time, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso.repeats import normalize
from sayso_runtime.interpreter import replies
from sayso_runtime.model.provider import Said
from sayso_runtime.turns.events import Asked
from tests.interpreter.turns import FRIDAY, MONDAY, TODAY, TOMORROW, WITHOUT_LISTS, act, draft, steps

REMINDER, TODO = "reminder.propose_create", "todo.propose_create"
GATE = {"description": "Oil the gate"}
ONE_OFF = draft(of=REMINDER, **GATE, date=TOMORROW, time="09:00")
WEEKLY = draft(of=REMINDER, **GATE, date=str(TODAY), time="09:00", repeat="FREQ=WEEKLY;BYDAY=MO")
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)

TIMES = {
    (str(TODAY), "15:00"): [
        "at 3pm",
        "at 3",
        "at 15:00",
        "at 1500",
        "3ish",
        "at three o'clock",
        "today at 3 p.m.",
        "in 5 hours",
    ],
    (str(TODAY), "12:00"): ["at noon", "at 12", "at 12pm", "in two hours", "2 hours from now"],
    (str(TODAY), "20:00"): [
        "tonight at 8",
        "at 8 in the evening",
        "this evening at eight",
        "at 8 tonight",
        "today at 8",
    ],
    (str(TODAY), "18:30"): ["at half past six", "at 6:30", "at six thirty", "at 18h30", "at 6.30pm", "at half six"],
    (str(TODAY), "16:45"): ["at quarter to five", "at a quarter to 5", "at 4:45"],
    (str(TODAY), "10:20"): ["in 20 minutes", "in twenty mins", "in 20m", "at twenty past ten"],
    (str(TODAY), "10:30"): ["in half an hour"],
    (str(TODAY), "11:30"): ["in an hour and a half", "in 90 minutes", "in 1 hour 30 minutes", "in 1.5 hours"],
    (TOMORROW, "09:00"): ["at 9", "at 9am", "tomorrow at 9", "at 9 tmrw", "at 0900"],
    (TOMORROW, "06:00"): ["tomorrow morning at 6", "at 06:00", "at 6 in the morning", "in 20 hours"],
    (TOMORROW, "00:00"): ["at midnight", "tonight at midnight", "tonight at 12", "at 12am"],
    (FRIDAY, "19:00"): ["on Friday at 7pm", "on Friday evening at 7", "at 7 on Friday night"],
}
REPEATS = {
    "FREQ=DAILY": ["every day", "daily", "each morning", "once a day"],
    "FREQ=DAILY;INTERVAL=2": ["every other day", "every 2 days", "every second day"],
    "FREQ=WEEKLY": ["every week", "weekly"],
    "FREQ=WEEKLY;BYDAY=MO": ["every Monday", "on Mondays", "weekly on Monday", "every Monday morning"],
    "FREQ=WEEKLY;BYDAY=MO,WE,FR": ["every Monday, Wednesday and Friday", "every Mon/Wed/Fri"],
    "FREQ=WEEKLY;BYDAY=TU,TH": ["on Tuesdays and Thursdays", "every Tues and Thurs"],
    "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR": ["every weekday", "on weekdays", "every Monday to Friday"],
    "FREQ=WEEKLY;BYDAY=SA,SU": ["every weekend", "at weekends"],
    "FREQ=WEEKLY;INTERVAL=2": ["every other week", "fortnightly", "every two weeks"],
    "FREQ=WEEKLY;INTERVAL=2;BYDAY=FR": ["every other Friday", "every 2 weeks on Friday", "on Friday every other week"],
    "FREQ=MONTHLY": ["every month", "monthly"],
    "FREQ=MONTHLY;INTERVAL=3": ["every quarter", "every 3 months"],
    "FREQ=MONTHLY;BYMONTHDAY=1": ["on the 1st of every month", "every month on the first", "every 1st of the month"],
    "FREQ=MONTHLY;BYMONTHDAY=1,15": ["on the 1st and 15th of each month"],
    "FREQ=MONTHLY;BYMONTHDAY=-1": ["on the last day of each month", "at the end of every month"],
    "FREQ=MONTHLY;BYDAY=1MO": ["first Monday of the month", "on the first Monday of every month"],
    "FREQ=MONTHLY;BYDAY=-1FR": ["every last Friday of the month", "monthly on the last Friday"],
    "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1": ["on the last working day of every month"],
    "FREQ=YEARLY;BYMONTH=3;BYMONTHDAY=3": ["every year on 3 March", "every March 3rd", "on the 3rd of March each year"],
    "FREQ=YEARLY;BYMONTH=5;BYDAY=2SU": ["every year on the second Sunday of May"],
    "FREQ=DAILY;UNTIL=20300630": ["every day until June", "daily until 30 June", "every day till the end of June"],
    "FREQ=DAILY;COUNT=14": ["every day for two weeks"],
    "FREQ=DAILY;UNTIL=20300505": ["every day for two months"],
    "FREQ=DAILY;COUNT=5": ["every day, 5 times", "daily five times"],
}


def sentences(words):
    return f"Oil the gate {words}", f"Remind me {words} to oil the gate", f"{words}, I need to oil the gate"


@pytest.mark.parametrize(("words", "when"), [(words, when) for when, phrases in TIMES.items() for words in phrases])
def test_a_time_or_a_delay_makes_a_reminder_for_the_next_such_moment(words, when):
    for text in sentences(words):
        assert act(text) == (REMINDER, GATE | {"date": when[0], "time": when[1]}), text


@seeded
@given(st.times(), st.sampled_from(["%H:%M", "%I:%M %p"]))
def test_a_written_time_is_read_back(hour, style):
    assert act(f"Oil the gate on Friday at {hour:{style}}")[1] == GATE | {"date": FRIDAY, "time": f"{hour:%H:%M}"}


@seeded
@given(st.times().map(lambda now: now.replace(microsecond=0)), st.integers(1, 999))
def test_a_delay_never_rings_early_nor_a_minute_late(now, minutes):
    fields = act(Said(f"Oil the gate in {minutes} minutes", TODAY, time=now))[1]
    wait = datetime.fromisoformat(f"{fields['date']}T{fields['time']}") - datetime.combine(TODAY, now)
    assert timedelta(minutes=minutes) <= wait < timedelta(minutes=minutes + 1)


def test_the_night_that_is_under_way_is_tonight():
    assert act(Said("Oil the gate tonight at 1", TODAY, time=time(0, 30)))[1]["date"] == str(TODAY)


@pytest.mark.parametrize(("words", "rule"), [(words, rule) for rule, phrases in REPEATS.items() for words in phrases])
def test_a_repeat_becomes_a_supported_rule_that_starts_today(words, rule):
    assert normalize(rule) == rule
    fields = GATE | {"date": str(TODAY), "repeat": rule}
    assert act(f"Oil the gate {words}", catalog=WITHOUT_LISTS) == (REMINDER, fields)
    for text in sentences(f"{words} at 9"):
        assert act(text) == (REMINDER, fields | {"time": "09:00"}), text


@pytest.mark.parametrize(
    ("words", "start", "rule"),
    [
        ("every day at 9 starting Monday", MONDAY, "FREQ=DAILY"),
        ("every day at 9 from Monday until Friday", MONDAY, "FREQ=DAILY;UNTIL=20300315"),
        ("every day at 9, starting tomorrow, 3 times", TOMORROW, "FREQ=DAILY;COUNT=3"),
        ("every 3 days at 9 from Friday", FRIDAY, "FREQ=DAILY;INTERVAL=3"),
    ],
)
def test_a_repeat_starts_on_the_day_named(words, start, rule):
    assert act(f"Oil the gate {words}") == (REMINDER, GATE | {"date": start, "time": "09:00", "repeat": rule})


@pytest.mark.parametrize(
    "words",
    [
        *["at 3pm or 4pm", "at 3 or 4", "from 9 to 10am", "at 9am and 5pm EST", "at 3pm IST"],
    ],
)
def test_anything_but_one_certain_time_is_left_for_the_core_to_ask(words):
    assert act(f"Oil the gate tomorrow {words}") == (REMINDER, GATE | {"date": TOMORROW})


@pytest.mark.parametrize(
    "words",
    [
        "every 2 hours",
        "twice a week",
        "every so often",
        "biweekly",
        "every second Tuesday",
        "every day except Sunday",
        "on the fifth Monday of every month",
        "on the first and third Monday of every month",
        "every year on Easter Monday",
        "every day until 3/4",
        "every Monday and every month",
    ],
)
def test_a_repeat_that_no_rule_holds_is_asked_about(words):
    assert act(f"Oil the gate at 9 {words}")[1]["repeat"] == ""
    assert act(f"Oil the gate {words}")[1]["items"][0]["repeat"] == "?"


@pytest.mark.parametrize(
    "description",
    [
        "Send the weekly report",
        "Write weekly report",
        "Clean every second window",
        'Read "Every Day" again',
        "Run 5 km in 30 minutes",
        "Book the 9:15 train",
        "Knock 3 times",
    ],
)
def test_words_that_only_look_like_a_reminder_stay_in_a_todo(description):
    assert act(f"{description} on Friday") == (TODO, {"description": description, "date": FRIDAY})


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("Oil the gate at 3pm", GATE),
        ("Oil the gate in 20 minutes", {"description": "Oil the gate in 20 minutes"}),
    ],
)
def test_without_reminders_it_is_a_todo(text, fields):
    assert act(text, catalog=["todo", "agenda"]) == (TODO, fields)


@pytest.mark.parametrize("words", ["every Monday at 9", "on Fridays", "daily", "every other day"])
def test_without_reminders_a_repeat_is_still_asked_for_so_that_the_core_can_refuse_it(words):
    assert act(f"Oil the gate {words}", catalog=["todo", "agenda"])[0] == "reminder.propose_create"


@pytest.mark.parametrize(
    ("words", "date"), [("in three working days", "2030-03-11"), ("two Fridays from now", "2030-03-15")]
)
def test_counted_days_are_a_date_and_no_repeat(words, date):
    assert act(f"Oil the gate {words}") == (TODO, GATE | {"date": date})


@pytest.mark.parametrize(
    ("text", "description", "hour"),
    [
        ("dinner on Friday at 8", "Dinner", "20:00"),
        ("book dinner on Friday at 9", "Book dinner", "09:00"),
        ("wake me at 5:30 on Friday", "Wake me", "05:30"),
        ("fix the alarm on Friday at 5", "Fix the alarm", "17:00"),
        ("flight on Saturday at 3, remind me the day before", "Flight", "15:00"),
        ("clean up after the party on Friday at 9", "Clean up after the party", "09:00"),
        ("screen time on Friday at 5", "Screen time", "17:00"),
        ("call May firday 2pm", "Call May", "14:00"),
        ("meeting at 3 on Friday, remind me 30 mins before", "Meeting", "14:30"),
        ("leave 30 mins before the film on Friday at 8pm", "Leave 30 mins before the film", None),
    ],
)
def test_the_rest_of_the_sentence_bears_on_the_time(text, description, hour):
    assert act(text) == (REMINDER, {"description": description, "date": FRIDAY} | ({"time": hour} if hour else {}))


@pytest.mark.parametrize("text", ["Thursday yoga 6pm", "sat 9am gym", "switch my shift to Thursday 2pm"])
def test_a_time_is_not_taken_for_today_while_another_day_is_named(text):
    assert act(text)[1].keys() == {"description", "time"}


def test_two_errands_with_a_time_each_are_two_todos():
    text = "Call Al at 3pm and email Bo at 5pm"
    expected = [("Call Al", "15:00"), ("Email Bo", "17:00")]
    assert [(each["description"], each["time"]) for each in steps(text)] == expected


@pytest.mark.parametrize("text", ["it's 3pm", "I had lunch at noon"])
def test_a_remark_about_a_time_is_no_reminder(text):
    assert act(text) == replies.CHAT.text


def test_a_burst_makes_one_reminder():
    assert act("oil the gate", "tomorrow evening", "at 7") == (REMINDER, GATE | {"date": TOMORROW, "time": "19:00"})


@pytest.mark.parametrize(
    ("awaiting", "text", "change"),
    [
        ("time", "9", {"time": "09:00"}),
        ("time", "5", {"time": "17:00"}),
        ("time", "930", {"time": "09:30"}),
        ("time", "nine thirty", {"time": "09:30"}),
        ("time", "7:17 pm please", {"time": "19:17"}),
        ("repeat", "every other week", {"repeat": "FREQ=WEEKLY;INTERVAL=2"}),
        ("repeat", "just once", {"repeat": None}),
        ("repeat", "no", {"repeat": None}),
        ("date", "Friday", {"date": FRIDAY}),
        ("date", "8", {"date": FRIDAY}),
        ("description", "the hinges", {"description": "The hinges"}),
    ],
)
def test_an_answer_fills_what_was_asked_for(awaiting, text, change):
    fields = {name: value for name, value in ONE_OFF.fields.items() if name != awaiting}
    assert act(text, drafts=[draft(awaiting, of=REMINDER, **fields)]) == (REMINDER, change | {"revises": "d1"})


def test_an_hour_is_in_the_part_of_day_named_before_the_question():
    asking = draft("time", of=REMINDER, **GATE, date=str(TODAY), repeat="FREQ=DAILY")
    assert (
        act("8", drafts=[asking], earlier=["Oil the gate every evening", Asked("time", "At what time?")])[1]["time"]
        == "20:00"
    )
    assert act("blorp", drafts=[asking]) == replies.WHICH_TIME.text


@pytest.mark.parametrize(
    ("open_draft", "text", "change"),
    [
        (draft(**GATE, date=FRIDAY), "at 3pm", {"time": "15:00"}),
        (draft(**GATE, date=FRIDAY), "make it every Monday", {"repeat": "FREQ=WEEKLY;BYDAY=MO"}),
        (draft("date", **GATE), "at 9", {"date": TOMORROW, "time": "09:00"}),
        (draft("a correction", **GATE, date=FRIDAY), "in 20 minutes", {"date": str(TODAY), "time": "10:20"}),
        (ONE_OFF, "no, make it Friday", {"date": FRIDAY}),
        (ONE_OFF, "10", {"time": "10:00"}),
        (draft(of=REMINDER, **GATE, date=FRIDAY, time="19:00"), "make it 8", {"time": "20:00"}),
        (draft(of=REMINDER, **GATE, date=FRIDAY, time="05:00"), "change the time to 6", {"time": "06:00"}),
        (WEEKLY, "only weekdays", {"repeat": "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"}),
        (ONE_OFF, "make it 10", {"time": "10:00"}),
        (ONE_OFF, "change the time to 5pm", {"time": "17:00"}),
        (ONE_OFF, "change 9am to 11am", {"time": "11:00"}),
        (ONE_OFF, "no, pm", {"time": "21:00"}),
        (ONE_OFF, "half an hour later", {"time": "09:30"}),
        (ONE_OFF, "make it 3pm or 4pm", {"time": ""}),
        (ONE_OFF, "make it hourly", {"repeat": ""}),
        (ONE_OFF, "call it Oil the hinges", {"description": "Oil the hinges"}),
        (ONE_OFF, "move the gate to Friday", {"date": FRIDAY}),
        (WEEKLY, "make it Friday", {"date": FRIDAY, "repeat": "FREQ=WEEKLY;BYDAY=FR"}),
        (WEEKLY, "until June", {"repeat": "FREQ=WEEKLY;BYDAY=MO;UNTIL=20300630"}),
        (WEEKLY, "only 5 times", {"repeat": "FREQ=WEEKLY;BYDAY=MO;COUNT=5"}),
        (WEEKLY, "just once", {"date": MONDAY, "repeat": None}),
        (WEEKLY, "starting in April", {"date": "2030-04-01"}),
    ],
)
def test_a_correction_revises_the_draft_as_a_reminder(open_draft, text, change):
    assert act(text, drafts=[open_draft], catalog=WITHOUT_LISTS) == (REMINDER, change | {"revises": "d1"})


@pytest.mark.parametrize("text", ["no time", "take the time off", "make it all day"])
def test_a_draft_that_loses_its_time_becomes_a_todo_on_its_first_day(text):
    assert act(text, drafts=[ONE_OFF]) == (TODO, {"revises": "d1"})
    assert act(text, drafts=[WEEKLY], catalog=WITHOUT_LISTS) == (TODO, {"date": MONDAY, "revises": "d1"})
