"""What Sayso writes is read back with vobject and dateutil, which share no code with the writer."""

import datetime
import io
import itertools
from dataclasses import replace
from zoneinfo import ZoneInfo

import httpx
import pytest
import vobject
from dateutil import rrule, tz
from hypothesis import example, given
from hypothesis import strategies as st

from sayso import repeats
from sayso.todos import Todo
from sayso_shared.people.granting import set_permission
from sayso_shared.people.people import set_active, unlink
from sayso_shared.todos.calendar import write_calendar
from sayso_shared.todos.feeds import issue_calendar
from sayso_shared.todos.zone_rules import describe_zone
from tests.web.rows import add_todos

YEAR = datetime.datetime.now(datetime.UTC).year + 1
DAY = datetime.date(YEAR, 3, 1)


def written(*todos):
    return b"".join(write_calendar(todos))


def events(file):
    return vobject.readOne(file.decode(), validate=True).contents.get("vevent", [])


@given(st.text(st.characters(exclude_categories=["C", "Zl", "Zp"]) | st.sampled_from("\\,;:nN "), min_size=1))
@example('C:\\New\\notes; "a, b"')
@example("x" + "👩‍👩‍👧é" * 80)
@example("one\nEND:VEVENT")
def test_any_description_reads_back_the_same_from_short_whole_lines(description):
    file = written(Todo(description, DAY, "UTC", id="a", revision=1))
    assert [event.summary.value for event in events(file)] == [description]
    assert all(len(line.decode().encode()) <= 75 and b"\n" not in line for line in file.split(b"\r\n"))


def test_a_plain_todo_is_an_all_day_event_whose_sequence_follows_its_revision():
    [event] = events(written(Todo("Rent", DAY, "Asia/Tokyo", id="the-id", revision=3)))
    assert (event.dtstart.value, event.dtend.value) == (DAY, DAY + datetime.timedelta(1))
    assert (event.uid.value, event.sequence.value) == ("the-id", "2")


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/Los_Angeles", "Australia/Lord_Howe", "Asia/Kolkata", "UTC"])
@pytest.mark.parametrize("time", [datetime.time(0, 0), datetime.time(3, 30), datetime.time(23, 30)])
def test_a_repeat_falls_on_the_moments_that_it_rings_across_clock_changes_up_to_its_last_day(zone, time):
    rule = f"FREQ=DAILY;UNTIL={YEAR}1115"
    file = written(Todo("Pills", DAY, zone, time, rule, id="a", revision=1))
    [event] = events(file)
    # Only the file's own description of the zone is used.
    described = tz.tzical(io.StringIO(str(vobject.readOne(file.decode(), transform=False).vtimezone.serialize())))
    start = event.dtstart.value.replace(tzinfo=described.get(zone))
    read = [moment.astimezone(datetime.UTC) for moment in rrule.rrulestr(event.rrule.value, dtstart=start)]
    assert read == [repeats.moment(day, time, zone) for day in repeats.days(rule, DAY)]


def test_a_repeat_may_end_on_the_last_day_there_is():
    [event] = events(written(Todo("On", DAY, "America/Denver", datetime.time(9), "FREQ=YEARLY;UNTIL=99991231", id="a")))
    first = [moment.astimezone(ZoneInfo("America/Denver")) for moment in itertools.islice(event.getrruleset(), 2)]
    assert [(moment.year, moment.hour) for moment in first] == [(YEAR, 9), (YEAR + 1, 9)]


@pytest.mark.parametrize("end", ["COUNT=5", f"UNTIL={YEAR}0305"])
def test_a_repeat_leaves_out_its_finished_days(end):
    todo = Todo("Pills", DAY, "UTC", datetime.time(9), f"FREQ=DAILY;{end}", DAY.replace(day=4), id="a")
    [event] = events(written(replace(todo, rang_on=DAY.replace(day=3))))
    assert [moment.day for moment in event.getrruleset()] == [3, 4, 5]


def test_a_todo_on_the_first_or_last_day_there_is_keeps_its_day():
    days = [datetime.date.min, datetime.date.max]
    assert [event.dtstart.value for event in events(written(*(Todo("Far", day, "UTC") for day in days)))] == days


# One of each kind: the last or nth weekday, a week in or across months, none any more, and no rule at all.
ZONES = "Europe/Berlin Europe/Dublin America/Nuuk Australia/Lord_Howe Africa/Cairo Asia/Tehran Asia/Gaza UTC"


@pytest.mark.parametrize("name", ZONES.split())
def test_a_zone_changes_its_clocks_at_the_very_second_that_zoneinfo_does(name):
    described = vobject.readOne("\r\n".join(describe_zone(name, YEAR)), transform=False)
    onsets = []
    for part in described.components():
        before, after = (
            datetime.datetime.strptime(at.value, "%z").tzinfo for at in (part.tzoffsetfrom, part.tzoffsetto)
        )
        start = datetime.datetime.fromisoformat(part.dtstart.value).replace(tzinfo=before)
        rule = part.getChildValue("rrule", "FREQ=YEARLY;COUNT=1")
        onsets += [(at, after) for at in itertools.islice(rrule.rrulestr(rule, dtstart=start), 120)]
    onsets.sort(key=lambda onset: onset[0])
    ends = [at for at, _ in onsets[1:]] or [onsets[0][0].replace(year=YEAR + 100)]
    for (start, zone), end in zip(onsets, ends, strict=False):
        moments = (start, start + (end - start) / 2, end - datetime.timedelta(seconds=1))
        assert {at.astimezone(ZoneInfo(name)).utcoffset() for at in moments} == {zone.utcoffset(None)}


def test_summer_time_is_written_as_the_rules_that_outlook_reads():
    rules = [line for line in describe_zone("America/New_York", YEAR) if line.startswith("RRULE")]
    assert rules == ["RRULE:FREQ=YEARLY;BYMONTH=3;BYDAY=2SU", "RRULE:FREQ=YEARLY;BYMONTH=11;BYDAY=1SU"]


def new_address(sayso, chat):
    with sayso.engine.begin() as connection:
        return f"{sayso.url}/calendar/{issue_calendar(connection, chat.person_id)}.ics"


def fetch(address):
    return httpx.get(address, trust_env=False)


def test_a_feed_has_all_of_its_persons_open_todos_and_no_others(sayso, chat):
    add_todos(chat, "Open", DAY, 450)
    add_todos(chat, "Finished", DAY, status="done")
    add_todos(sayso.person(), "Somebody else's", DAY)
    response = fetch(new_address(sayso, chat))
    assert [event.summary.value for event in events(response.content)] == ["Open"] * 450
    assert response.headers["Content-Type"] == "text/calendar; charset=utf-8"
    assert "no-store" in response.headers["Cache-Control"]


def test_a_token_is_audited_but_not_stored(sayso, chat):
    token = new_address(sayso, chat).rpartition("/")[2].removesuffix(".ics")
    audit = sayso.sql("SELECT * FROM audit WHERE person_id = %s AND action = 'calendar.issued'", chat.person_id)
    assert len(audit) == 1
    assert token not in str([audit, sayso.sql("SELECT * FROM calendars")])


@pytest.mark.parametrize(
    "end",
    [
        issue_calendar,
        unlink,
        lambda connection, id: (set_active(connection, id, False), set_active(connection, id, True)),
        lambda connection, id: connection.exec_driver_sql(f"UPDATE people SET active = false WHERE id = {id}"),
        lambda connection, id: set_permission(connection, id, "todo:read:self", False),
    ],
    ids=["replaced", "unlinked", "once disabled", "inactive", "revoked"],
)
def test_an_ended_feed_looks_like_one_that_never_was(sayso, chat, end):
    address = new_address(sayso, chat)
    assert fetch(address).status_code == 200
    with sayso.engine.begin() as connection:
        end(connection, chat.person_id)
    ended, unknown = fetch(address), fetch(f"{sayso.url}/calendar/%00é.ics")
    assert (ended.status_code, ended.text) == (unknown.status_code, unknown.text) == (404, "There is no such calendar.")
