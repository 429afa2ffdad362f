"""Reminders and digests. Their days lie in 2031, and the tests tell the timers what time it is."""

import datetime
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from sqlalchemy.exc import DBAPIError

from sayso_plugins import BUILT_IN
from sayso_runtime.timers.ticking import TIMERS, fire
from sayso_shared.db.database import Database
from sayso_shared.plugin_host.hosting import Hosting
from sayso_shared.plugin_host.registry import Registry
from sayso_shared.todos.feeds import issue_calendar
from tests.fakes import Gate
from tests.fakes.model_scripts import propose, says
from tests.fakes.telegram_faults import SERVER_ERROR, hold
from tests.kit.installation import Installation
from tests.kit.tripwire import trigger
from tests.kit.waiting import until
from tests.kit.web import WebChat

HOSTING = Hosting(Registry(BUILT_IN), None, None)
MONDAYS = {"date": "2031-03-22", "time": "09:00", "repeat": "FREQ=WEEKLY;BYDAY=MO"}


@pytest.fixture(scope="module")
def timed_sayso(tmp_path_factory, databases):
    with Installation(tmp_path_factory.mktemp("timed"), databases.new(), "--runtime", "2", "--notifier", "2") as sayso:
        sayso.db = Database(sayso.database_url, "runtime")
        sayso.callback(sayso.db.close)
        # These tests run the clock fast on purpose, so the runtime must not rewind their timers.
        session = sayso.enter_context(sayso.engine.connect()).execution_options(isolation_level="AUTOCOMMIT")
        session.exec_driver_sql("SELECT pg_advisory_lock(hashtext('sayso rewinding'))")
        yield sayso.start()


@pytest.fixture
def chat(timed_sayso):
    timed_sayso.sql("DELETE FROM alarms; DELETE FROM digests")
    yield timed_sayso.person()
    timed_sayso.check()


def remind(chat, **input):
    preview = chat.ask("reminder", "propose_create", **{"description": "Bins out"} | input)
    chat.tap(preview, "Approve")
    return preview


def fire_all(sayso, utc, trigger, hosting):
    now, table = datetime.datetime.fromisoformat(utc + "Z"), "alarms" if trigger == "todo_due" else "digests"
    while sayso.sql(f"SELECT 1 FROM {table} WHERE due_at <= %s", now):  # A real worker may hold one for a moment.
        fire(sayso.db, hosting, TIMERS[trigger], now)


def at(chat, utc, trigger="todo_due"):
    """What this person is told if it is now this time."""
    seen = len(chat.messages)
    fire_all(chat.sayso, utc, trigger, HOSTING)
    return told_since(chat, seen)


def told_since(chat, seen):
    chat.say("/todo")  # It wakes the notifier, and its answer may overtake what was waiting.
    return [message for message in chat.messages[seen:] if "Just write" not in message.text]


def titles(messages):
    return [message.text.partition("\n")[0] for message in messages]


def test_the_preview_says_the_rule_in_words_and_the_next_three_times(chat):
    assert remind(chat, **MONDAYS).text == (
        "Reminder\nTask: Bins out\nRepeats: Every Monday, at 09:00 (Europe/Berlin), from 2031-03-22\n"
        "Next: Monday 2031-03-24 09:00\nMonday 2031-03-31 09:00\nMonday 2031-04-07 09:00"
    )
    assert chat.last.text == "Reminder set\nTask: #1 Bins out\nWhen: Monday 2031-03-24 at 09:00, every Monday"


def test_a_running_sayso_rings_by_itself_once_and_not_early(chat):
    remind(chat, date="2031-05-20", time="09:00")
    move = "UPDATE alarms SET snoozed_until = now() + interval '1.5 seconds', due_at = now() WHERE person_id = %s"
    started = time.monotonic()
    chat.sayso.sql(move, chat.person_id)
    ring = chat.telegram.wait_for_message(chat.user_id, button="Snooze")
    assert time.monotonic() - started >= 1.5
    assert ring.text == "Reminder\nTask: Bins out"
    assert list(ring.buttons) == ["Done", "Snooze 15 min", "Snooze 1 hour", "Snooze to tomorrow"]
    assert at(chat, "2031-01-01T00:00") == []


def test_a_weekly_reminder_keeps_its_local_time_across_a_clock_change(chat):
    remind(chat, **MONDAYS)
    moments = [
        "2031-03-24T07:59:59",
        "2031-03-24T08:00",
        "2031-03-24T08:00:01",
        "2031-03-31T06:59:59",
        "2031-03-31T07:00",
    ]
    assert [titles(at(chat, moment)) for moment in moments] == [[], ["Reminder"], [], [], ["Reminder"]]


@pytest.mark.parametrize(("day", "utc"), [("2031-03-30", "01:00"), ("2031-10-26", "00:30")], ids=["skipped", "twice"])
def test_half_past_two_rings_once_on_the_night_the_clocks_change(chat, day, utc):
    remind(chat, date=day, time="02:30", repeat="FREQ=DAILY")
    assert [titles(at(chat, f"{day}T{time}")) for time in ("00:29", utc, "01:30", "03:00")] == [
        [],
        ["Reminder"],
        [],
        [],
    ]


def test_rings_missed_during_downtime_become_one_marked_late(chat):
    remind(chat, **MONDAYS)
    [ring] = at(chat, "2031-04-16T12:00")
    assert ring.text.startswith("Reminder (late)\nTask: Bins out\nWas due: Monday 2031-03-24 at 09:00")
    assert titles(at(chat, "2031-04-21T07:00")) == ["Reminder"]


def remind_of_three_things(chat):
    remind(chat, **MONDAYS)
    for description in ("Call", "Pay"):
        remind(chat, description=description, date="2031-03-25", time="09:00")


def ring_unheard(chat, *moments, hosting=HOSTING):
    for utc in moments:
        fire_all(chat.sayso, utc, "todo_due", hosting)


def missed(chat):
    return len(chat.sayso.sql("SELECT 1 FROM alarms WHERE person_id = %s AND missed", chat.person_id))


def web_messages(chat):
    query = "SELECT body FROM outbox JOIN chats ON chats.id = chat_id WHERE channel = 'web' AND person_id = %s"
    return [row.body["title"] for row in chat.sayso.sql(query, chat.person_id)]


def test_several_late_rings_are_one_message_with_buttons_for_each(chat):
    remind_of_three_things(chat)
    [rings] = at(chat, "2031-04-16T12:00")
    assert (titles([rings]), rings.literals[::2]) == (["Reminder (late)"], ["Bins out", "Call", "Pay"])
    for label in ("Done #2", "Snooze 15 min #3"):
        chat.tap(rings, label)
    assert (titles(chat.messages[-2:]), chat.current(rings)) == (["Todo completed", "Reminder snoozed"], rings)


def test_rings_that_waited_out_a_long_outage_come_as_one_late_message_of_what_is_still_open(chat):
    remind_of_three_things(chat)
    seen = len(chat.messages)
    with chat.telegram.fail("sendMessage", SERVER_ERROR, chat=chat.user_id, times=None):
        ring_unheard(chat, "2031-03-24T08:00", "2031-03-25T08:00", "2031-03-31T07:00")
        chat.sayso.sql("UPDATE tasks SET status = 'done' WHERE assignee_id = %s AND number = 3", chat.person_id)
        chat.sayso.sql("UPDATE outbox SET created_at = now() - interval '25 hours' WHERE chat_id = %s", chat.id)
        chat.sayso.person().say("/todo")
        until(lambda: any(row.stalled for row in chat.rows("outbox")) or missed(chat))
    rings = chat.telegram.wait_for_message(chat.user_id, "Reminder (late)")
    chat.settle()
    assert (chat.messages[seen:], sorted(rings.literals[::2])) == ([rings], ["Bins out", "Call"])
    assert {row.lost_at for row in chat.rows("outbox") if row.state == "dropped"} == {None}


def test_rings_wait_for_somebody_who_has_blocked_or_not_started_the_bot_and_never_opened_the_web_chat(chat):
    remind_of_three_things(chat)
    seen = len(chat.messages)
    chat.telegram.block(chat.user_id)  # Sayso is not told, as with a new bot.
    ring_unheard(chat, "2031-03-24T08:00")
    chat.say("/todo")
    ring_unheard(chat, "2031-03-25T08:00")
    until(lambda: missed(chat) == 3)
    chat.telegram.unblock(chat.user_id)
    chat.sayso.sql("UPDATE chats SET blocked = false WHERE id = %s", chat.id)
    ring_unheard(chat, "2031-03-25T08:02")
    chat.say("/todo")
    [rings] = [message for message in chat.messages[seen:] if "Reminder" in message.text]
    assert (titles([rings]), rings.literals[::2]) == (["Reminder (late)"], ["Bins out", "Call", "Pay"])
    assert (web_messages(chat), missed(chat)) == ([], 0)


@pytest.mark.parametrize("how", ["unblocked", "enabled"])
def test_a_missed_ring_comes_as_soon_as_its_person_is_back(chat, how):
    remind(chat, date="2031-03-23", time="09:00")
    chat.deliver(chat.telegram.block(chat.user_id))
    if how == "enabled":
        chat.sayso.sql("UPDATE people SET active = false WHERE id = %s", chat.person_id)
        chat.deliver(chat.telegram.unblock(chat.user_id))
    chat.sayso.sql("UPDATE alarms SET snoozed_until = now(), due_at = now() WHERE person_id = %s", chat.person_id)
    until(lambda: fire(chat.sayso.db, HOSTING, TIMERS["todo_due"], datetime.datetime.now(datetime.UTC)) or missed(chat))
    if how == "enabled":
        with chat.sayso.engine.begin() as connection:
            connection.exec_driver_sql(f"UPDATE people SET active = true WHERE id = {chat.person_id}")
    else:
        chat.deliver(chat.telegram.unblock(chat.user_id))
    assert chat.telegram.wait_for_message(chat.user_id, "Reminder (late)").button("Done")


def test_rings_that_went_to_the_web_chat_instead_come_in_telegram_once_the_person_is_back(chat):
    remind_of_three_things(chat)
    chat.sayso.sql("UPDATE people SET signed_in_at = now() WHERE id = %s", chat.person_id)
    chat.deliver(chat.telegram.block(chat.user_id))
    ring_unheard(chat, "2031-03-24T08:00", "2031-03-25T08:00")
    chat.sayso.sql("UPDATE tasks SET status = 'done' WHERE assignee_id = %s AND number = 3", chat.person_id)
    chat.deliver(chat.telegram.unblock(chat.user_id))
    rings = chat.telegram.wait_for_message(chat.user_id, "Reminder (late)")
    assert (rings.literals[::2], web_messages(chat)) == (["Bins out", "Call"], ["Reminder"] * 2)
    chat.settle()
    for update in (chat.telegram.block(chat.user_id), chat.telegram.unblock(chat.user_id)):
        chat.deliver(update)
    assert at(chat, "2031-03-25T08:01") == []


@pytest.mark.parametrize(
    ("off", "has_signed_in", "on_the_web"),
    [("telegram_private", True, ["Reminder"]), ("telegram_private", False, []), ("operator", True, [])],
)
def test_a_ring_goes_where_its_plugin_is_on_or_else_waits(chat, off, has_signed_in, on_the_web):
    remind(chat, date="2031-03-23", time="09:00")
    if has_signed_in:
        chat.sayso.sql("UPDATE people SET signed_in_at = now() WHERE id = %s", chat.person_id)
    ring_unheard(chat, "2031-03-23T08:00", hosting=Hosting(Registry(BUILT_IN, [f"reminder:{off}"]), None, None))
    assert web_messages(chat) == on_the_web
    assert titles(at(chat, "2031-03-23T08:01")) == ([] if on_the_web else ["Reminder (late)"])


def test_a_repeat_follows_a_new_time_zone_and_a_single_reminder_keeps_its_moment(chat):
    remind(chat, **MONDAYS)
    remind(chat, description="Call", date="2031-03-24", time="09:00")
    chat.say("/timezone New York")
    assert [ring.literals for ring in at(chat, "2031-03-24T08:00")] == [["Call"]]
    assert [ring.literals for ring in at(chat, "2031-03-24T13:00")] == [["Bins out"]]
    chat.say("/timezone Honolulu")
    assert at(chat, "2031-03-24T19:00") == []
    assert "#2 Sun 23 Mar 2031 22:00: Call" in chat.say("/list").text


def test_done_ends_a_single_reminder_and_only_one_day_of_a_repeat(chat):
    remind(chat, description="Once", date="2031-03-23", time="09:00")
    remind(chat, **MONDAYS)
    [once], [first], [second] = (
        at(chat, moment) for moment in ("2031-03-23T08:00", "2031-03-24T08:00", "2031-03-31T07:00")
    )
    for ring in (once, first, second):
        chat.tap(ring, "Done")
        assert (titles([chat.current(ring)]), list(chat.current(ring).buttons)) == (["Todo completed"], ["Undo"])
    assert chat.say("/list").literals == ["Bins out"]
    assert (at(chat, "2031-04-07T06:59"), titles(at(chat, "2031-04-07T07:00"))) == ([], ["Reminder"])


def test_completing_ahead_skips_that_ring_and_undo_brings_it_back(chat):
    remind(chat, **MONDAYS)
    chat.tap(chat.say("/list"), "Done")
    assert "Next: Monday 2031-03-31" in chat.last.text
    chat.tap(chat.last, "Undo")
    assert titles(at(chat, "2031-03-24T08:00")) == ["Reminder"]


def test_snooze_rings_once_more_and_spends_the_done_button(chat):
    remind(chat, date="2031-03-23", time="09:00")
    [ring] = at(chat, "2031-03-23T08:00")
    chat.tap(ring, "Snooze")
    assert "cannot be called back" in chat.tap(ring, "Done")
    now = datetime.datetime.now(datetime.UTC).replace(tzinfo=None)
    rings = [at(chat, (now + datetime.timedelta(minutes=minutes)).isoformat()) for minutes in (14, 15, 60)]
    assert [len(each) for each in rings] == [0, 1, 0]


def test_the_model_sees_a_ring_its_snooze_and_the_digest(chat):
    remind(chat, date="2031-03-23", time="09:00")
    chat.say("/new")
    at(chat, "2031-03-23T06:00", "daily")
    at(chat, "2031-03-23T07:00", "daily")
    [ring] = at(chat, "2031-03-23T08:00")
    chat.tap(ring, "Snooze")
    chat.say(f"what was that, {chat.name}?", says("The bins."))
    digest, rung, snoozed = [line for line in chat.model.requests[-1].text.splitlines() if "Bins out" in line]
    assert digest.startswith("[Shown by agenda.digest] <excerpt>Your day")
    assert rung.startswith("[Shown by reminder.")
    assert "Tapped: Snooze" in rung
    assert snoozed.startswith("[Carried out by reminder.")


def test_changed_completed_and_deleted_reminders_ring_as_they_now_stand(chat):
    for description in ("moved", "completed", "deleted"):
        remind(chat, description=description, date="2031-03-23", time="09:00")
    chat.add("plain", "2031-03-23")
    for action, input in [
        ("propose_change", {"todo": "moved", "time": "10:00"}),
        ("propose_change", {"todo": "plain", "time": "11:00"}),
        ("propose_change", {"todo": "moved", "description": "reworded"}),
        ("propose_complete", {"todo": "completed"}),
        ("propose_delete", {"todo": "deleted"}),
    ]:
        chat.tap(chat.ask("agenda", action, **input), "Approve")
    rings = [[ring.literals[0] for ring in at(chat, f"2031-03-23T{hour}:00")] for hour in ("08", "09", "10")]
    assert rings == [[], ["reworded"], ["plain"]]


def test_a_ring_stays_due_until_it_is_done_which_does_not_cost_the_next_one(chat):
    remind(chat, **MONDAYS)
    at(chat, "2031-03-24T08:00")
    assert "Mon 24 Mar" in chat.say("/list").text
    chat.tap(chat.say("/done 1"), "Approve")
    assert "Mon 31 Mar" in chat.say("/list").text
    assert len(at(chat, "2031-03-31T07:00")) == 1


@pytest.mark.parametrize(
    ("action", "change", "rings"),
    [("change", {"unset": ["repeat"]}, 1), ("change", {"time": "10:00"}, 0), ("complete", {}, 0)],
)
def test_a_snooze_lasts_while_its_ring_stays_due(chat, action, change, rings):
    remind(chat, **MONDAYS | {"repeat": "FREQ=WEEKLY;BYDAY=MO;COUNT=1"})
    [ring] = at(chat, "2031-03-24T08:00")
    chat.tap(ring, "Snooze")
    chat.tap(chat.ask("agenda", f"propose_{action}", todo="1", **change), "Approve")
    assert len(at(chat, "2031-03-01T00:00")) == rings


def test_an_old_done_button_neither_winds_a_repeat_back_nor_cancels_a_later_snooze(chat):
    remind(chat, **MONDAYS)
    [old], [new] = at(chat, "2031-03-24T08:00"), at(chat, "2031-03-31T07:00")
    chat.tap(new, "Snooze")
    chat.tap(old, "Done")
    assert [len(at(chat, moment)) for moment in ("2031-03-01T00:00", "2031-03-31T07:01", "2031-04-07T07:00")] == [
        1,
        0,
        1,
    ]


def test_a_change_that_only_moves_the_zone_is_shown_and_a_repeat_can_be_moved_stopped_and_untimed(chat):
    remind(chat, description="Once", date="2031-03-23", time="09:00")
    remind(chat, **MONDAYS)
    chat.say("/timezone Tokyo")
    preview = chat.ask("agenda", "propose_change", todo="1", time="09:00", description="Reworded")
    assert "17:00\nNew due: Sunday 2031-03-23 at 09:00 (Asia/Tokyo)" in preview.text
    chat.tap(preview, "Approve")
    assert titles(at(chat, "2031-03-23T00:00")) == ["Reminder"]
    chat.tap(chat.ask("agenda", "propose_change", todo="2", date="2031-03-28"), "Every Friday")
    chat.tap(chat.last, "Approve")
    assert [len(at(chat, f"2031-{day}T00:00")) for day in ("03-24", "03-28", "03-31", "04-04")] == [0, 1, 0, 1]
    for name, ending in [("repeat", "2031-04-04 at 09:00"), ("time", "2031-04-04")]:
        chat.tap(chat.ask("agenda", "propose_change", todo="2", unset=[name]), "Approve")
        assert chat.last.text.endswith(ending)
    assert chat.sayso.sql("SELECT time, repeat FROM tasks WHERE assignee_id = %s AND number = 2", chat.person_id) == [
        (None, None)
    ]
    assert chat.sayso.sql("SELECT count(*) FROM alarms") == [(1,)]


def test_an_unreadable_alarm_holds_up_no_other(chat):
    for description in ("broken", "sound"):
        remind(chat, description=description, date="2031-03-23", time="09:00")
    chat.sayso.sql("UPDATE tasks SET timezone = 'Berlin' WHERE description = 'broken'")
    chat.sayso.expected_errors.append("alarm_unreadable")
    ring, notice = at(chat, "2031-03-23T08:00")
    assert (ring.literals, "could not ring reminder #1" in notice.text) == (["sound"], True)
    assert at(chat, "2031-03-23T10:00") == []


@pytest.mark.parametrize("is_done", [False, True])
def test_a_change_to_a_repeat_that_has_rung_since_its_preview_is_a_conflict(chat, is_done):
    remind(chat, **MONDAYS)
    preview = chat.ask("agenda", "propose_change", todo="1", unset=["repeat"])
    [ring] = at(chat, "2031-03-24T08:00")
    if is_done:
        chat.tap(ring, "Done")
    chat.tap(preview, "Approve")
    assert "has changed since it was shown" in chat.current(preview).text
    assert at(chat, "2031-03-24T08:05") == []


def test_a_counted_repeat_stops(chat):
    remind(chat, date="2031-01-01", time="09:00", repeat="FREQ=DAILY;COUNT=2")
    assert [len(at(chat, f"2031-01-0{day}T08:00")) for day in (1, 2, 3)] == [1, 1, 0]


@pytest.mark.parametrize(
    ("input", "question"),
    [
        ({"time": None, "repeat": None}, "At what time?"),
        ({"time": "25:00"}, "At what time?"),
        ({"repeat": "FREQ=SECONDLY"}, "but not like that"),
        ({"repeat": "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30"}, "would never ring"),
        ({"date": "today", "time": "00:00", "repeat": None}, "00:00 has already passed"),
    ],
)
def test_what_cannot_ring_is_asked_about(chat, input, question):
    input = {"description": "x", **MONDAYS, **input} | ({"date": chat.day()} if "date" in input else {})
    assert question in chat.ask("reminder", "propose_create", **input).text


def test_a_todo_draft_becomes_a_reminder_when_it_is_given_a_time(chat):
    first = chat.propose("call Jane")
    preview = chat.say("at 3pm, please", propose("reminder", time="15:00", revises="d1"))
    assert preview.text == "Reminder\nTask: call Jane\nWhen: Tuesday 2031-05-20 at 15:00 (Europe/Berlin)"
    assert chat.current(first).buttons == {}


def test_without_telegram_it_rings_in_the_web_chat_and_for_a_disabled_person_not_at_all(chat):
    disabled, web = chat.sayso.person(), WebChat(chat.sayso).sign_in()
    remind(disabled, **MONDAYS)
    chat.sayso.cli("user", "disable", disabled.name)
    web.tap(web.say("bins, weekly", propose("reminder", description="Bins out", **MONDAYS)), "Approve")
    at(chat, "2031-03-24T08:00")
    web.tap(web.settle(), "Done")
    assert ("Todo completed" in web.settle().text, len(disabled.messages)) == (True, 1)


def test_workers_that_race_ring_each_reminder_once_and_answers_overtake_the_rings(chat):
    sayso, people, gate = chat.sayso, [chat.sayso.person() for _ in range(60)], Gate()
    remind(people[0], **MONDAYS)
    sayso.sql(
        "WITH copies AS (INSERT INTO tasks (id, number, description, date, time, repeat, assignee_id, created_by,"
        " timezone, attempt_id, proposal_id, proposal_version, payload_hash)"
        " SELECT gen_random_uuid(), 9 + n, 'copy', date, time,"
        " repeat, person, person, timezone, id, id, 1, '' FROM tasks, unnest(%s) AS person, generate_series(1, 5)"
        " AS n WHERE assignee_id = %s RETURNING id, assignee_id, date)"
        " INSERT INTO alarms (task_id, person_id, day) SELECT * FROM copies",
        [person.person_id for person in people],
        people[0].person_id,
    )
    for person in people:
        sayso.telegram.fail("sendMessage", hold(gate), chat=person.user_id)
    now = datetime.datetime(2031, 3, 24, 8, tzinfo=datetime.UTC)
    with ThreadPoolExecutor(4) as pool:
        until(lambda: not sum(pool.map(lambda _: fire(sayso.db, HOSTING, TIMERS["todo_due"], now), range(4))))
    assert at(chat, "2031-03-24T08:00") == []  # Answered while every ring is held up.
    gate.release()
    for person in people:
        person.settle()
    assert [person.last.text.count("copy") for person in people] == [5] * 60
    assert [len(person.messages) for person in people[1:]] == [1] * 59


def change(chat, values):
    chat.sayso.sql(f"UPDATE tasks SET {values} WHERE assignee_id = %s", chat.person_id)


def test_a_ring_shows_the_note_and_is_snoozed_for_an_hour_or_until_its_time_tomorrow(chat):
    for description in ("hour", "tomorrow"):
        remind(chat, description=description, date="2031-03-23", time="09:00")
    change(chat, "note = 'Blue bin'")
    [rings] = at(chat, "2031-03-23T08:00")
    assert rings.literals == ["hour", "Blue bin", "tomorrow", "Blue bin"]
    chat.tap(rings, "Snooze 1 hour #1")
    chat.tap(rings, "Snooze to tomorrow #2")
    assert chat.last.text.endswith("Rings: Tomorrow at 09:00")
    hour, tomorrow = chat.sayso.sql(
        "SELECT round(extract(epoch FROM snoozed_until - snoozed_at) / 60) AS minutes,"
        " (snoozed_until AT TIME ZONE 'Europe/Berlin')::text AS local"
        " FROM alarms JOIN tasks ON id = task_id ORDER BY number"
    )
    assert (hour.minutes, tomorrow.local) == (60, f"{chat.day(1)} 09:00:00")


def test_an_important_reminder_rings_again_three_times_at_most_and_afresh_on_its_next_day(chat):
    remind(chat, **MONDAYS)
    change(chat, "important = true")
    times = ["24T08:00", "24T08:09", "24T08:10", "24T08:10", "24T11:00", "24T11:10", "25T12:00", "31T07:00", "31T07:10"]
    first, again = ["Reminder"], ["Reminder (again)"]
    rings = [titles(at(chat, f"2031-03-{time}")) for time in times]
    assert rings == [first, [], again, [], again, again, [], first, again]


def test_the_evenings_ring_comes_again_although_the_mornings_is_snoozed_to_tomorrow(chat):
    remind(chat, date="2031-03-24", time="09:00", later_times=["20:00"], repeat="FREQ=DAILY", important=True)
    [morning] = at(chat, "2031-03-24T08:00")
    chat.tap(morning, "Snooze to tomorrow")
    assert "Task: #1 Bins out" in chat.current(morning).text
    chat.sayso.sql("UPDATE alarms SET snoozed_until = '2031-03-25T08:00Z'")
    assert [titles(at(chat, f"2031-03-24T{time}")) for time in ("08:10", "19:00")] == [[], ["Reminder"]]
    [again] = at(chat, "2031-03-24T19:10")
    assert again.text == "Reminder (again)\nTask: Bins out\nWas due: Monday 2031-03-24 at 20:00"


def test_any_answer_ends_the_ringing_again(chat):
    for description in ("done", "snoozed", "changed", "deleted", "ignored"):
        remind(chat, description=description, **MONDAYS)
    change(chat, "important = true")
    [rings] = at(chat, "2031-03-24T08:00")
    chat.tap(rings, "Done #1")
    chat.tap(rings, "Snooze 1 hour #2")
    chat.sayso.sql("UPDATE alarms SET snoozed_until = '2031-03-24T09:00Z' WHERE snoozed_until IS NOT NULL")
    chat.tap(chat.ask("agenda", "propose_change", todo="3", description="reworded"), "Approve")
    chat.tap(chat.ask("agenda", "propose_delete", todo="4"), "Approve")
    [ring] = at(chat, "2031-03-24T08:10")
    assert (titles([ring]), ring.literals[::2]) == (["Reminder (again)"], ["ignored"])


def test_rings_lose_their_buttons_once_all_of_their_reminders_are_dealt_with_elsewhere(chat):
    remind_of_three_things(chat)
    [repeat], [both] = at(chat, "2031-03-24T08:00"), at(chat, "2031-03-25T08:00")
    chat.tap(chat.say("/done 1"), "Approve")
    chat.tap(chat.say("/done 2"), "Approve")
    assert (chat.current(repeat).buttons, chat.current(both).buttons) == ({}, both.buttons)
    chat.tap(chat.ask("agenda", "propose_delete", todo="3"), "Approve")
    assert chat.current(both).buttons == {}


def test_any_number_of_rings_are_one_message_from_which_each_can_be_reached(chat, monkeypatch):
    monkeypatch.setattr("sayso_runtime.timers.reminders.LARGEST_BATCH", 20)
    remind(chat, description="x" * 500, date="2031-03-23", time="09:00")
    chat.sayso.sql(
        "WITH copies AS (INSERT INTO tasks (id, number, description, note, date, time, assignee_id, created_by,"
        " timezone, attempt_id, proposal_id, proposal_version, payload_hash)"
        " SELECT gen_random_uuid(), n, description, description, date, time, assignee_id, created_by, timezone, id, id,"
        " 1, '' FROM tasks, generate_series(2, 22) AS n WHERE assignee_id = %s RETURNING id, assignee_id, date)"
        " INSERT INTO alarms (task_id, person_id, day) SELECT * FROM copies",
        chat.person_id,
    )
    [rings] = at(chat, "2031-03-23T08:00")
    assert ("And 12 more\n#11: x" in rings.text, len(rings.buttons)) == (True, 41)
    chat.tap(chat.say("/done 11"), "Approve")
    chat.tap(rings, "More (12)")
    assert [label for label in chat.last.buttons if "Done" in label] == [f"Done #{n}" for n in range(12, 22)]
    chat.tap(chat.last, "More (1)")
    chat.tap(chat.last, "Snooze 15 min")
    assert titles([chat.last]) == ["Reminder snoozed"]


def lapses_at(chat, utc):
    """What this person is told of previews if it is now this time."""
    seen = len(chat.messages)
    fire(chat.sayso.db, HOSTING, TIMERS["lapse"], datetime.datetime.fromisoformat(utc + "Z"))
    return told_since(chat, seen)


def test_only_a_preview_that_is_still_open_says_once_that_its_time_has_come(chat):
    chat.sayso.sql("UPDATE proposals SET lapses_at = NULL")
    fields = {"date": "2031-03-23", "time": "09:00"}
    for label in ("Approve", "Cancel", "Discard"):
        chat.tap(chat.ask("reminder", "propose_create", description=label, **fields), label)
    replaced = chat.ask("reminder", "propose_create", description="Bins out", **fields)
    chat.say(f"{chat.name} later", propose("reminder", time="10:00", description="Bins out"), reply_to=replaced)
    chat.propose("a plain todo", "2031-03-23")
    chat.expire_previews()
    assert lapses_at(chat, "2031-03-23T08:59") == []
    [notice] = lapses_at(chat, "2031-03-23T09:00")
    assert (titles([notice]), notice.literals) == (["Not approved in time"], ["Bins out"])
    assert lapses_at(chat, "2031-03-24T09:00") == []
    chat.tap(notice, "Take it up again")
    assert ("at 10:00" in chat.last.text, chat.current(notice).buttons) == (True, {})
    chat.tap(chat.last, "Approve")
    assert len(chat.todos()) == 2


def test_a_batch_lapses_at_its_earliest_ring_and_a_change_at_its_new_one(chat):
    chat.sayso.sql("UPDATE proposals SET lapses_at = NULL")
    chat.add("Call", "2031-03-23")
    items = [{"description": time, "date": "2031-03-23", "time": time} for time in ("11:00", "09:00")]
    batch = chat.ask("lists", "propose_add", items=items)
    chat.ask("agenda", "propose_change", todo="1", time="10:00")
    [[], [of_batch], [of_change], []] = (lapses_at(chat, f"2031-03-23T{hour:02}:00") for hour in (7, 8, 9, 10))
    assert "Call" in of_change.text
    chat.tap(batch, "Approve")
    chat.tap(of_batch, "Discard draft")
    assert ("cannot be called back" in chat.last.text, len(chat.todos())) == (True, 3)


def test_a_ring_that_comes_again_is_not_spent_by_a_transaction_that_fails(chat):
    assert "rings again every 10 minutes" in remind(chat, important=True, **MONDAYS).text
    at(chat, "2031-03-24T08:00")
    with trigger(chat.sayso, "BEFORE INSERT ON open_rings FOR EACH ROW", "RAISE 'crash'"), pytest.raises(DBAPIError):
        ring_unheard(chat, "2031-03-24T08:10")
    assert [len(at(chat, f"2031-03-24T08:{minute}")) for minute in (10, 10, 20, 30, 40)] == [1, 0, 1, 1, 0]


def test_a_running_sayso_tells_of_a_lapse_on_the_web(chat):
    web = WebChat(chat.sayso).sign_in()
    web.say("bins, some day", propose("reminder", description="Bins out", **MONDAYS))
    hurry = "UPDATE proposals SET lapses_at = now() WHERE lapses_at = '2031-03-24T08:00Z' AND chat_id = %s"
    chat.sayso.sql(hurry, web.id)
    until(lambda: "Not approved in time" in web.settle().text)
    web.tap(web.settle(), "Discard draft")
    assert chat.sayso.sql("SELECT state FROM drafts WHERE chat_id = %s", web.id) == [("abandoned",)]


def test_the_digest_lists_what_is_due_once_a_day_and_is_skipped_when_empty(chat):
    chat.add("Pay the rent", "2031-05-20")
    chat.add("Much later", "2031-09-01")
    assert at(chat, "2031-05-19T06:00", "daily") == at(chat, "2031-05-20T05:59", "daily") == []
    [digest] = at(chat, "2031-05-20T06:00", "daily")
    assert digest.text == "Your day: 1 to do\nToday\n#1: Pay the rent"
    assert at(chat, "2031-05-20T09:00", "daily") == []
    [after_downtime] = at(chat, "2031-05-25T10:00", "daily")
    assert "Overdue" in after_downtime.text
    chat.tap(digest, "Done #1")
    assert at(chat, "2031-05-26T06:00", "daily") == []


def test_the_digest_can_be_moved_and_turned_off(chat):
    chat.add("Pay the rent", chat.day())
    assert "08:00" in chat.say("/digest").text
    assert all("Give a time" in chat.say(f"/digest {words}").text for words in ("25:00", "13pm", "soon"))
    assert "19:30" in chat.say("/digest 7:30pm").text
    until(lambda: chat.sayso.sql("SELECT day FROM digests WHERE person_id = %s", chat.person_id)[0].day)
    assert [len(at(chat, f"2031-05-20T{time}", "daily")) for time in ("06:00", "17:29", "17:30")] == [0, 0, 1]
    assert "is off" in chat.say("/digest off").text
    assert at(chat, "2031-05-21T17:30", "daily") == []


TWICE = {"date": "2031-05-20", "time": "20:30", "later_times": ["08:00"], "repeat": "FREQ=DAILY"}


def due(chat):
    return chat.ask("agenda", "list", text="#1").text.partition("Due: ")[2]


def test_done_settles_one_ring_of_several_a_day_and_missed_ones_come_as_one(chat):
    remind(chat, **TWICE)
    [morning] = at(chat, "2031-05-20T06:00")
    chat.tap(morning, "Done")
    assert due(chat).startswith("Tuesday 2031-05-20 at 20:30, every day, at 08:00 and 20:30")
    assert [titles(at(chat, f"2031-05-{when}")) for when in ("20T18:29", "20T18:30", "21T19:00", "21T23:00")] == [
        [],
        ["Reminder"],
        ["Reminder (late)"],
        [],
    ]


def test_an_old_done_does_not_settle_the_same_days_later_ring(chat):
    remind(chat, **TWICE | {"repeat": None})
    [morning], [evening] = at(chat, "2031-05-20T06:00"), at(chat, "2031-05-20T18:30")
    chat.tap(morning, "Done")
    assert due(chat) == "Tuesday 2031-05-20 at 20:30"
    chat.tap(evening, "Done")
    assert chat.sayso.sql("SELECT status FROM tasks WHERE assignee_id = %s", chat.person_id)[0].status == "done"


def test_a_skipped_ring_stays_silent_a_moved_one_rings_once_and_undo_takes_either_back(chat):
    remind(chat, **TWICE)
    before = due(chat)
    for action, input in ("propose_skip", {}), ("propose_move_ring", {"to_time": "07:00"}):
        chat.tap(chat.ask("reminder", action, todo="bins", **input), "Approve")
        result = chat.last
        assert due(chat) != before
        chat.tap(result, "Undo")
        assert due(chat) == before
    chat.tap(chat.ask("reminder", "propose_move_ring", todo="1", to_time="10:00"), "Approve")
    chat.tap(chat.ask("reminder", "propose_skip", todo="1", time="20:30"), "Approve")
    assert [titles(at(chat, f"2031-05-{when}")) for when in ("20T07:59", "20T08:00", "21T05:59", "21T06:00")] == [
        [],
        ["Reminder"],
        [],
        ["Reminder"],
    ]


def test_a_repeat_with_no_time_never_rings_and_moves_on_when_it_is_done(chat):
    remind(chat, date="2031-01-31", repeat="FREQ=MONTHLY")
    assert at(chat, "2031-01-30T07:00", "daily") == at(chat, "2031-02-01T12:00") == []
    [digest] = at(chat, "2031-02-02T07:00", "daily")
    assert "Overdue" in digest.text
    chat.tap(digest, "Done #1")
    result = chat.last
    assert due(chat) == "Friday 2031-02-28, every month on the 31st (or the last day of a shorter month)"
    chat.tap(result, "Undo")
    assert due(chat).startswith("Friday 2031-01-31, ")
    chat.tap(chat.ask("reminder", "propose_skip", todo="1"), "Approve")
    assert due(chat).startswith("Friday 2031-02-28, ")


def test_a_shared_item_is_seen_by_all_and_rings_for_its_adder_until_they_leave(chat):
    sayso, ada, bob = chat.sayso, chat, chat.sayso.person(timezone="Asia/Tokyo")
    web = WebChat(sayso, bob.person_id).sign_in()
    with sayso.engine.begin() as connection:
        feed = f"{sayso.url}/calendar/{issue_calendar(connection, bob.person_id)}.ics"

    def add(person, description, **values):
        item = {"description": description, "date": "2031-03-23"} | values
        person.tap(person.ask("lists", "propose_add", items=[item], list="Home"), "Approve")

    def membership(function):
        with sayso.engine.begin() as connection:
            call = f"SELECT {function}(id, %s) FROM lists WHERE person_id = %s"
            connection.exec_driver_sql(call, (bob.person_id, ada.person_id))

    def views():
        listed = bob.say("/list").text
        bob.say("/new")
        bob.ask("agenda", "propose_complete", todo="#99")
        return [listed, httpx.get(feed).text, web.page()["todos"], bob.model.requests[-1].text]

    ada.add("private errand", "2031-03-23")
    add(ada, "bins out", time="09:00")
    membership("join_list")
    add(bob, "water the ferns", time="20:00", repeat="FREQ=DAILY")
    assert [("bins out" in view, "private errand" in view) for view in views()] == [(True, False)] * 4
    assert "17:00" in bob.say("/lists home").text
    assert "every day (Asia/Tokyo)" in ada.say("/lists home").text
    assert at(bob, "2031-03-22T22:59", "daily") == []
    [digest] = at(bob, "2031-03-22T23:00", "daily")
    assert ("bins out" in digest.text, "private errand" in digest.text) == (True, False)

    # A repeat stays on its adder's clock, whoever changes it.
    preview = ada.ask("agenda", "propose_change", todo="#3", time="21:00")
    assert "21:00, every day (Asia/Tokyo)" in preview.text
    ada.tap(preview, "Approve")
    seen = len(ada.messages)
    [ring] = at(bob, "2031-03-23T12:00")
    assert "water the ferns" in ring.text
    assert [
        ("bins out" in each.text, "ferns" in each.text) for each in told_since(ada, seen) if "Reminder" in each.text
    ] == [(True, False)]

    membership("leave_list")
    assert not any("bins out" in view or "ferns" in view for view in views())
    bob.tap(ring, "Done")
    assert "Todo completed" not in bob.current(ring).text
    seen = len(ada.messages)
    assert at(bob, "2031-03-25T12:00") == told_since(ada, seen) == []
    assert f"water the ferns (added by {bob.name})" in ada.say("/lists home").text
