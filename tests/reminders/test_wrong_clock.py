"""After a clock that ran fast has been corrected, nothing waits on the times that it left behind."""

import datetime
from contextlib import closing
from dataclasses import replace

import pytest

from sayso import Todo
from sayso_ingress.telegram.rations import Ration
from sayso_runtime import retention
from sayso_runtime.timers.rewinding import ClockWatch, rewind, rewound
from sayso_shared.db.database import Database
from tests.kit.stores import sql
from tests.kit.waiting import until
from tests.web.rows import add_reminder

NOW = datetime.datetime(2031, 3, 19, 12, tzinfo=datetime.UTC)


def day(ahead):
    return NOW.date() + datetime.timedelta(ahead)


DAILY = Todo("Pills", day(-30), "UTC", datetime.time(9), "FREQ=DAILY", rings_on=day(1))
WEEKLY = replace(DAILY, date=day(0), time=datetime.time(13), repeat="FREQ=WEEKLY", rings_on=day(0))
SINGLE = replace(WEEKLY, repeat=None)


@pytest.mark.parametrize(
    ("right", "rings_on", "rang_on"),
    [
        (DAILY, day(401), day(1)),
        (DAILY, day(401), day(400)),
        (DAILY, day(401), None),
        (replace(DAILY, rang_on=day(0)), day(401), day(0)),
        (replace(DAILY, repeat="FREQ=DAILY;COUNT=40"), None, day(1)),
        (WEEKLY, day(406), day(0)),
        (SINGLE, None, day(0)),
    ],
)
def test_rings_that_cannot_have_come_yet_are_still_to_come(right, rings_on, rang_on):
    assert rewound(replace(right, rings_on=rings_on, rang_on=rang_on), NOW) == right


@pytest.mark.parametrize(
    "todo",
    [
        replace(DAILY, rings_on=day(60)),
        replace(DAILY, date=day(900), rings_on=day(900)),
        replace(WEEKLY, repeat="FREQ=YEARLY", rings_on=day(731)),
        replace(WEEKLY, rings_on=day(7), rang_on=day(0)),
        replace(SINGLE, time=datetime.time(9), rings_on=None, rang_on=day(0)),
    ],
    ids=["done ahead", "starts later", "two years done", "rang before a move west", "rang"],
)
def test_what_a_right_clock_explains_is_left_alone(todo):
    assert rewound(todo, NOW) == todo


@pytest.mark.parametrize(("repeat", "next_ring"), [("FREQ=DAILY", day(401)), (None, None)])
def test_of_several_times_a_day_the_next_to_come_is_rung_again(repeat, next_ring):
    right = Todo("Pills", day(0), "UTC", repeat=repeat).at(map(datetime.time, (8, 14, 20))).scheduled(NOW)
    wrong = right.with_rings(next_ring and datetime.datetime.combine(next_ring, datetime.time(20)), right.next_ring)
    assert (rewound(wrong, NOW), right.ring_time) == (right, datetime.time(14))


def test_days_that_were_done_under_the_wrong_clock_come_back():
    assert rewound(replace(DAILY, rings_on=day(60)), NOW, is_changed_ahead=True) == DAILY


def test_a_step_of_the_clock_is_noticed_once():
    watch, earlier = ClockWatch(), NOW - datetime.timedelta(hours=2)
    assert [round(watch.jump(now) / datetime.timedelta(hours=1)) for now in (NOW, earlier, earlier)] == [0, -2, 0]


def test_a_running_sayso_takes_up_waits_and_timers_that_lie_400_days_ahead(sayso, chat):
    add_reminder(chat, "Pills", chat.day(3), "09:00", "FREQ=DAILY", rings_on=chat.day(401))
    sayso.sql(
        f"""
        UPDATE alarms SET rang_on = day - 1, due_at = now() + '401 days' WHERE person_id = {chat.person_id};
        UPDATE digests SET day = current_date + 401, sent_on = current_date + 400, due_at = now() + '401 days'
        WHERE person_id = {chat.person_id};
        UPDATE chats SET revision = revision + 1, due_at = now() + '2 hours' WHERE id = {chat.id};
        INSERT INTO inputs (chat_id, revision, kind, body, needs_model, sent_at)
        SELECT id, revision, 'command', '{{"name": "todo", "words": "", "kind": "command"}}', false, now()
        FROM chats WHERE id = {chat.id}
        """
    )
    mended = "SELECT 1 FROM digests WHERE person_id = %s AND sent_on IS NULL AND day <= current_date + 2"
    until(lambda: chat.messages and sayso.sql(mended, chat.person_id), explain=sayso.explain)
    alarm = sayso.sql("SELECT day::text, rang_on FROM alarms WHERE person_id = %s", chat.person_id)
    assert alarm == [(str(chat.day(3)), None)]


def test_a_preview_that_is_dated_ahead_is_shown_afresh(sayso, chat):
    preview = chat.propose()
    ahead = "created_at = created_at + '400 days', expires_at = expires_at + '400 days'"
    sayso.sql(f"UPDATE proposals SET {ahead} WHERE chat_id = %s", chat.id)
    chat.tap(preview, "Approve")
    assert chat.todos() == []
    chat.tap(chat.last, "Approve")
    assert len(chat.todos()) == 1


@pytest.mark.parametrize(
    "ending", ["clock_leapt_at = now() - interval '8 days'", "clock_leapt_at = now() + '400 days'"]
)
def test_a_start_far_ahead_deletes_nothing_early_until_a_week_passes_or_the_clock_comes_back(
    database_url, ending, tmp_path
):
    sql(database_url, "UPDATE installation SET clock_read_at = now() - interval '400 days'")
    sql(database_url, "INSERT INTO seen SELECT n, now() - n * interval '1 day' FROM unnest('{401, 403}'::int[]) AS n")
    with closing(Database(database_url, "retention")) as db:
        assert [retention.delete_old(db, tmp_path) for _ in range(2)] == [{"seen": 1}, {}]
        sql(database_url, f"UPDATE installation SET {ending}")
        assert retention.delete_old(db, tmp_path) == {"seen": 1}


def test_a_snooze_that_is_dated_ahead_lasts_its_fifteen_minutes_from_now(sayso, chat):
    add_reminder(chat, "Pills", chat.day(3), "09:00")
    sayso.sql("UPDATE alarms SET snoozed_until = now(), due_at = now() WHERE person_id = %s", chat.person_id)
    until(lambda: chat.last and chat.last.button("Snooze"), explain=sayso.explain)
    chat.tap(chat.last, "Snooze")
    ahead = "snoozed_at = snoozed_at + '2 hours', snoozed_until = snoozed_until + '2 hours'"
    [(now,)] = sayso.sql(f"UPDATE alarms SET {ahead} WHERE person_id = %s RETURNING now()", chat.person_id)
    with closing(Database(sayso.database_url, "runtime")) as db:
        until(lambda: rewind(db, now))
    [(end,)] = sayso.sql("SELECT snoozed_until FROM alarms WHERE person_id = %s", chat.person_id)
    assert round((end - now) / datetime.timedelta(minutes=1)) == 15


def test_a_notice_that_is_dated_ahead_does_not_silence_the_next(sayso):
    db, stranger, hour = Database(sayso.database_url, "ingress"), sayso.stranger(), datetime.timedelta(hours=1)
    assert [Ration(db, hour).is_due("ahead", stranger) for _ in range(2)] == [True, False]
    sayso.sql("UPDATE seen SET created_at = now() + '2 hours' WHERE key LIKE 'ahead:%'")
    assert Ration(db, hour).is_due("ahead", stranger)
    db.close()
