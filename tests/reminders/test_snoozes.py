"""Undoing a Done brings back the snooze that it ended, in Sayso and in its stand-in."""

import datetime
from dataclasses import replace

import pytest
from pydantic_core import to_jsonable_python

from sayso import Attempt, Todo
from sayso.calls import Prepared
from sayso.testing import Host
from sayso.testing.host import NOW, Draft
from sayso_plugins import agenda

DAY, NINE = datetime.date(2031, 3, 24), datetime.time(9)


def snoozed(chat, repeat):
    """Give the person a reminder that has rung on DAY and is snoozed. Returns the end of the snooze."""
    preview = chat.ask("reminder", "propose_create", description="Bins out", date=str(DAY), time="09:00", **repeat)
    chat.tap(preview, "Approve")
    chat.sayso.sql(
        "UPDATE alarms SET rang_on = day, day = day + %s::int, snoozed_until = now() + interval '15 minutes'"
        " WHERE person_id = %s",
        1 if repeat else None,
        chat.person_id,
    )
    return snooze(chat)


def snooze(chat):
    return chat.sayso.sql("SELECT snoozed_until FROM alarms WHERE person_id = %s", chat.person_id)[0][0]


def complete(chat):
    chat.tap(chat.say("/list"), "Done")
    assert snooze(chat) is None
    return chat.last


def test_undo_and_reopening_bring_a_snooze_back_unless_its_time_has_passed(chat):
    until = snoozed(chat, {})
    chat.tap(complete(chat), "Undo")
    assert snooze(chat) == until
    complete(chat)
    chat.tap(chat.ask("agenda", "propose_reopen", todo="1"), "Approve")
    assert snooze(chat) == until
    done = complete(chat)
    chat.sayso.sql("UPDATE alarms SET shelved_snooze = now() WHERE person_id = %s", chat.person_id)
    chat.tap(done, "Undo")
    assert (snooze(chat), chat.current(done).text.partition("\n")[0]) == (None, "Todo reopened")


def test_a_repeats_snooze_comes_back_only_with_its_own_day(chat):
    until = snoozed(chat, {"repeat": "FREQ=DAILY"})
    first, second = complete(chat), complete(chat)
    chat.tap(second, "Undo")
    assert snooze(chat) is None
    chat.tap(first, "Undo")
    assert snooze(chat) == until


@pytest.mark.parametrize("repeat", [None, "FREQ=DAILY"])
@pytest.mark.parametrize("has_passed", [False, True])
def test_the_stand_in_does_the_same(repeat, has_passed):
    until = NOW + datetime.timedelta(minutes=-1 if has_passed else 15)
    next_ring = repeat and DAY + datetime.timedelta(1)
    todo = Todo("Bins out", DAY, "UTC", NINE, repeat, next_ring, rang_on=DAY)
    host = Host(agenda.plugin, todos=[replace(todo, snoozed_until=until)])
    [undo] = host.approve(host.preview("propose_complete", todo="1")).receipt.shortcuts
    assert host.todos[0].snoozed_until is None
    host.approve(
        Draft("", {}, undo.action, Prepared(undo.input, to_jsonable_python(undo.target)), Attempt("undo", NOW))
    )
    assert (host.todos[0].due, host.todos[0].snoozed_until) == (DAY, None if has_passed else until)


def test_undoing_a_done_from_before_the_ring_leaves_that_day_due():
    listed = Todo("Bins out", DAY, "UTC", NINE, "FREQ=DAILY", DAY)
    reopened = listed.reopened(datetime.datetime.combine(DAY, datetime.time(10), datetime.UTC))
    assert (reopened.due, reopened.rings_on) == (DAY, DAY + datetime.timedelta(1))
