import random
from dataclasses import replace
from datetime import date, datetime, time

import pytest

from sayso_runtime.interpreter.background import Background
from sayso_runtime.interpreter.items import read_items
from sayso_runtime.interpreter.wishes import Schedule, Vague
from sayso_runtime.model.provider import INVOKE_TOOL, Said, Situation
from tests.interpreter.turns import FRIDAY, TODAY, TOMORROW, WITHOUT_LISTS, call, draft, turn

AFTERNOON = Background(datetime.combine(TODAY, time(16, 53)), timezone="Europe/Berlin")
THURSDAY = date.fromisoformat(TOMORROW)


def read(words):
    (item,) = read_items(f"Remind me to {words}", AFTERNOON)
    return item


def asks(schedule):
    return any(isinstance(value, Vague) for value in (schedule.date, schedule.time, schedule.repeat))


@pytest.mark.parametrize(
    ("words", "about", "named"),
    [
        ("on the second last Friday of each month at 9am", Vague.REPEAT, "on the second"),
        ("every first and third Monday at 9am", Vague.REPEAT, "every first and third"),
        ("3 days before the end of every month at 9am", Vague.REPEAT, "3 days before"),
        ("every Monday in March at 9", Vague.REPEAT, "in March"),
        ("on alternate Mondays at 9", Vague.REPEAT, "on alternate"),
        ("in 1:30", Vague.TIME, "in 1:30"),
        ("every few days", Vague.REPEAT, "every few days"),
        ("in a few minutes", Vague.TIME, "in a few minutes"),
        ("tomorrow at nine oh five", Vague.TIME, "at nine oh five"),
        ("in 2 months less a day", Vague.DATE, "less a day"),
        ("in 1h30", Vague.TIME, "in 1h30"),
        ("tomorrow at 14:00Z", Vague.TIME, "at 14:00Z"),
        ("in an hour and a quarter", Vague.TIME, "and a quarter"),
        ("tomorrow at seven twenty", Vague.TIME, "at seven twenty"),
        ("in 1 hour and 30 seconds", Vague.TIME, "and 30 seconds"),
        ("in 3 hours and 2 days", Vague.DATE, "and 2 days"),
    ],
)
def test_words_that_were_not_read_are_named_and_asked_about(words, about, named):
    item = read(f"pay {words}")
    assert item.description == "Pay"
    assert about in (item.schedule.date, item.schedule.time, item.schedule.repeat)
    assert f"“{named}”" in item.schedule.remark


@pytest.mark.parametrize(
    ("words", "schedule"),
    [
        ("water the next 4 Saturdays at 9am", Schedule(THURSDAY, time(9), "FREQ=WEEKLY;BYDAY=SA;COUNT=4")),
        ("stir in 2 days and 3 hours", Schedule(date(2030, 3, 8), time(19, 53))),
        ("stir in 1:30", Schedule(TODAY, Vague.TIME)),
        ("leave tomorrow at 7 30 pm", Schedule(THURSDAY, time(19, 30))),
        ("leave March 7 10 pm", Schedule(THURSDAY, time(22))),
        ("pay tomorrow at 24:00", Schedule(date(2030, 3, 8), time(0))),
        ("go to bed at 11", Schedule(time=time(23))),
        ("stir at 11", Schedule(time=time(23))),
        ("get up at 7", Schedule(time=time(7))),
        ("buy Read Every Day on Friday", Schedule(date(2030, 3, 8))),
        ("fly on Friday at 00:10, remind me 30 minutes before", Schedule(THURSDAY, time(23, 40))),
        ("fly at 00:10, remind me 30 minutes before", Schedule(time=Vague.TIME)),
        ("stir every Friday night at 1", Schedule(None, time(1), Vague.REPEAT)),
        ("stir tonight at 11 and 1", Schedule(TODAY, Vague.TIME)),
        *((f"pay {words}", Schedule(repeat=Vague.REPEAT)) for words in ("every 0 days", "monthly on the 45th")),
        ("watch Friday the 13th tomorrow", Schedule(THURSDAY)),
        ("pay the week before Christmas", Schedule(Vague.DATE)),
        ("pay the bill that I got yesterday", Schedule()),
        ("get more sun", Schedule()),
        ("stir at 5 to 6", Schedule(time=Vague.TIME)),
        ("stir at 5pm in 20 minutes", Schedule(TODAY, Vague.TIME)),
        ("call tomorrow at 9am in Tokyo", Schedule(THURSDAY, Vague.TIME)),
        ("call every Monday at 1am UTC+14", Schedule(None, Vague.TIME, "FREQ=WEEKLY;BYDAY=MO")),
        ("pay every month, 3 days before payday", Schedule(repeat=Vague.REPEAT)),
        ("pay the next 4 weekends", Schedule(repeat=Vague.REPEAT)),
        ("pay every day until June for 3 days", Schedule(repeat=Vague.REPEAT)),
        ("stir every day on Friday", Schedule(repeat=Vague.REPEAT)),
        ("buy a 10 minute timer tomorrow", Schedule(THURSDAY)),
        ("buy tomorrow 2 apples", Schedule(THURSDAY)),
    ],
)
def test_a_schedule_is_read_in_full(words, schedule):
    assert read(words).schedule == schedule


@pytest.mark.parametrize(
    "words",
    ["on payday", "on her birthday", "next term", "in week 12", "all week", "every payday", "2x a week", "imorgon"],
)
def test_a_time_on_a_day_that_is_not_known_is_not_put_on_today(words):
    assert asks(read(f"call Al {words} at 6pm").schedule)


@pytest.mark.parametrize(
    "days", ["the first and the third Monday", "the 2nd or 4th Tuesday", "the 15th or the next working day"]
)
def test_two_days_of_a_month_are_not_cut_to_one(days):
    assert read(f"pay every month on {days} at 9am").schedule.repeat is Vague.REPEAT


@pytest.mark.parametrize(
    ("text", "description", "day", "hour"),
    [
        ("dentist tmrw 11", "Dentist", TOMORROW, "11:00"),
        ("remind me tmrw 11 to call Al", "Call Al", TOMORROW, "11:00"),
        ("dinner tonight 8 with Al", "Dinner with Al", str(TODAY), "20:00"),
        ("timer for 10 minutes", "Timer", str(TODAY), "10:10"),
        ("set a 10 minute timer for the eggs", "Timer for the eggs", str(TODAY), "10:10"),
        ("can you set a timer for half an hour?", "Timer", str(TODAY), "10:30"),
    ],
)
def test_a_time_in_shorthand_rings(text, description, day, hour):
    assert turn(text) == {"description": description, "date": day, "time": hour}


def test_a_title_may_open_the_message():
    assert turn("Read Every Day on Friday") == {"description": "Read Every Day", "date": FRIDAY}


def test_a_repeat_is_not_given_to_the_errand_after_it():
    water, phone = read_items("water every day and call Al on Friday", AFTERNOON)
    assert (water.schedule, phone.schedule) == (Schedule(repeat="FREQ=DAILY"), Schedule(date.fromisoformat(FRIDAY)))


@pytest.mark.parametrize("words", ["delete it from", "cross it off", "remove an item from"])
def test_one_thing_on_a_list_is_not_the_whole_list(words):
    assert turn(f"{words} the shopping list", lists=["Shopping"]) == {}


def test_every_before_a_thing_is_no_repeat():
    assert read("add every birthday to the wall chart tomorrow").schedule == Schedule(THURSDAY)


def test_a_week_tomorrow_is_not_tomorrow():
    assert read("call Al a week tomorrow").schedule.date is Vague.DATE


def test_an_hour_for_a_draft_of_another_day_does_not_move_to_the_evening():
    open_draft = draft(of="reminder.propose_create", description="Stir", date=FRIDAY, time="08:00")
    assert turn(Said("make it 9", TODAY, time=time(16)), drafts=[open_draft])["time"] == "09:00"


@pytest.mark.parametrize(
    ("words", "day", "hour"),
    [
        ("tomorrow at 9am SGT", 7, time(2)),
        ("tomorrow at 9 Tokyo time", 7, time(1)),
        ("tomorrow 9am UTC+5:30", 7, time(4, 30)),
        ("tomorrow at 11pm (PT)", 8, time(8)),
        ("on 12 March at 9am EST", 12, time(14)),  # New York's summer time has begun, and Berlin's has not.
        ("at 2pm New York time", 6, time(20)),
        ("every Monday at 9am London time", 7, time(10)),
    ],
)
def test_a_named_zone_is_converted(words, day, hour):
    item = read(f"join {words}")
    assert (item.description, item.schedule.date, item.schedule.time) == ("Join", date(2030, 3, day), hour)
    assert f"{hour:%H:%M} on your clock" in item.schedule.remark


@pytest.mark.parametrize(
    "words", ["tomorrow 9am IST", "tomorrow 9am their time", "tomorrow 9am WAT", "every Monday at 9am EST"]
)
def test_a_zone_that_is_ambiguous_or_drifts_is_asked_about(words):
    schedule = read(f"join {words}").schedule
    assert schedule.time is Vague.TIME
    assert words.split("9am ")[1] in schedule.remark


@pytest.mark.parametrize("day", ["0001-01-01", "9999-12-31"])
def test_a_day_at_the_calendars_edge_is_not_converted(day):
    assert read(f"join {day} at 1am UTC+14").schedule.time is Vague.TIME


def test_english_shorthand_is_not_foreign():
    background = replace(AFTERNOON, knows_word=lambda _: False)
    assert read_items("physio appt 18:00", background)[0].schedule == Schedule(time=time(18))


def test_a_date_in_figures_among_foreign_words_comes_with_a_remark():
    assert "only English" in read("платить каждый месяц 15.03.2030").schedule.remark


def test_the_call_carries_both_times():
    said = Said("Remind me to join tomorrow at 9am SGT", TODAY)
    invoked = call(
        INVOKE_TOOL, Situation([said], [], WITHOUT_LISTS, plugin="reminder", nonce="n", timezone="Europe/Berlin")
    )
    assert invoked.arguments["input"] == {"description": "Join", "date": TOMORROW, "time": "02:00"}
    assert invoked.remark == "09:00 SGT is 02:00 on your clock."


ERRANDS = [
    *["Plan my sister's 30th", "Watch 3:10 to Yuma", "Ship 2.4.1", "Read chapter 3", "Run for 30 minutes", "Call May"],
    *["Type up notes and minutes", "Buy a 3 day pass", "Book a table for 4", "Check every window", "Buy gochujang"],
    *["Plan the week", "Sign every birthday card", "Work on the holiday rota"],
]


@pytest.mark.parametrize("errand", ERRANDS)
@pytest.mark.parametrize("when", ["on Friday", "- 2030-03-24", "tomorrow at 6pm", "every Monday at 9"])
def test_a_number_or_a_name_stays_whole_and_brings_no_question(errand, when):
    item = read(f"{errand} {when}")
    assert item.description == errand
    assert item.schedule == read(f"pay {when}").schedule


@pytest.mark.parametrize("text", ["llamar a mamá mañana 18:00", "dentista mañana 18:00", "позвонить маме завтра 18:00"])
def test_the_day_is_not_guessed_from_a_time_in_another_language(text):
    assert turn(f"remind me: {text}") == {"description": text[0].upper() + text[1:-6], "time": "18:00"}


@pytest.mark.parametrize("text", ["call Siobhan Nkemelu 18:00", "buy gochujang 18:00", "pilates 18:00"])
def test_an_english_request_may_name_foreign_things(text):
    assert turn(text)["date"] == TODAY.isoformat()


@pytest.mark.parametrize(
    ("text", "descriptions"),
    [
        ("⏰ remind me to stretch tomorrow", ["Stretch"]),
        ("🎂 buy cake tomorrow", ["🎂 buy cake"]),
        ("Tomorrow ring Al, Friday pay rent", ["Ring Al", "Pay rent"]),
        ("we need tea, jam and foil for the shopping list", ["Tea", "Jam", "Foil"]),
        ("get tea and jam on the shopping list", ["Tea", "Jam"]),
    ],
)
def test_each_todo_is_cut_out_of_its_request(text, descriptions):
    fields = turn(text)
    assert [item["description"] for item in fields.get("items", [fields])] == descriptions


def test_on_the_day_is_no_description():
    assert turn(Said("remind me on the day", TODAY, "Dinner is booked")) == {"description": "Dinner is booked"}


def test_no_word_about_when_is_dropped_in_silence():
    """A further word changes the schedule or brings a question, and never only the description."""
    pick = random.Random(19).choice
    for _ in range(300):
        count, nth = pick(["2", "3", "four", "10"]), pick(["second", "third", "2nd"])
        day, unit = pick(["Monday", "Friday", "Saturday"]), pick(["days", "weeks", "hours", "minutes"])
        hour = pick(["at 9am", "at 18:30", "at 7pm"])
        before, further, after = pick(
            [
                ("on the", nth, f"last {day} of each month {hour}"),
                ("every", f"first and {nth}", f"{day} {hour}"),
                ("", f"{count} {unit} {pick(['before', 'after'])}", f"the end of every month {hour}"),
                (pick(["on", "for"]), f"the next {count}", f"{day}s {hour}"),
                (f"every {day} {hour}", pick(["in June", "next month", f"for {count} weeks", "except in May"]), ""),
                (f"in 5 {pick(['days', 'hours'])}", f"{pick(['and', 'plus'])} {count} {unit}", ""),
                (f"on {day} at 7", pick(["15", "20", "thirty", "45"]), pick(["", "am", "pm"])),
                (f"on {day} {hour}", pick(["SGT", "IST", "UTC-4", "Lima time", "their time"]), ""),
            ]
        )
        errand = pick(["pay", "call Al", "water the roses"])
        text = f"{errand} {before} {further} {after}"
        whole, half = read(text).schedule, read(f"{errand} {before} {after}").schedule
        assert asks(whole) or whole != half, text


@pytest.mark.parametrize(
    "title", ["28 Days Later", "28 weeks later", "The Day After Tomorrow", "Two Weeks in Another Town"]
)
def test_a_title_keeps_its_words_about_when(title):
    item = read(f"watch {title} on Friday at 8pm")
    assert (item.description, item.schedule) == (f"Watch {title}", Schedule(date.fromisoformat(FRIDAY), time(20)))


def test_a_day_with_capitals_is_no_part_of_a_title():
    assert read("Watch Match Point Tomorrow at 8pm").schedule == Schedule(THURSDAY, time(20))
    assert read("watch Match Point in 2 Hours").schedule == Schedule(TODAY, time(18, 53))
    assert asks(read("play Chess Twice a Week at 6pm").schedule)


@pytest.mark.parametrize(
    "text",
    [
        "Meeting Freitag 10:00",
        "Party am 3. August um 8 Uhr abends",
        "Miete zahlen 15.03.2030 jeden Monat",
        "restaurant samedi 20h30",
        "Kino Sa 20:30",
        "Pizza 5 mai 20:30",
        "concert le 5 à 9h du soir",
    ],
)
def test_german_or_french_words_about_when_are_asked_about(text):
    item = read(text)
    assert item.schedule.date is Vague.DATE
    assert item.schedule.time in (None, Vague.TIME, time(20, 30))
    assert "only English" in item.schedule.remark
