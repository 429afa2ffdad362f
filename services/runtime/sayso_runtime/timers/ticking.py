"""Looks at the timers once a second, or sooner if one is nearly due."""

import datetime
from collections.abc import Callable
from functools import partial

import gevent
from gevent.pool import Group
from sqlalchemy import Connection, text

from sayso_runtime.timers.announcing import Announcer
from sayso_runtime.timers.daily_digests import send_digests
from sayso_runtime.timers.hand_overs import tell_of_hand_overs
from sayso_runtime.timers.lapses import tell_of_lapses
from sayso_runtime.timers.reminders import ring_reminders
from sayso_shared.db.database import Database
from sayso_shared.plugin_host.hosting import Hosting
from sayso_shared.workers.doorbells import Doorbells

# A function that fires one batch of due timers, and returns how many it looked at.
Look = Callable[[Connection, Announcer, datetime.datetime], int]

# What fires each kind of timer. Those of a trigger wait while its plugins are off or paused.
TIMERS: dict[str, Look] = {
    "todo_due": ring_reminders,
    "daily": send_digests,
    "lapse": tell_of_lapses,
    "hand_over": tell_of_hand_overs,
}
NEXT_DUE = text(
    "SELECT now(), ARRAY(SELECT name FROM pauses) AS paused,"
    " (SELECT min(due_at) FROM alarms) AS todo_due, (SELECT min(due_at) FROM digests) AS daily,"
    " (SELECT min(lapses_at) FROM proposals) AS lapse, (SELECT min(due_at) FROM hand_overs) AS hand_over"
)


def fire(db: Database, hosting: Hosting, look: Look, now: datetime.datetime) -> int:
    """Fire one batch of timers in one transaction, and return how many were looked at."""
    with db.begin() as connection:
        announcer = Announcer(connection, hosting, now)
        count = look(connection, announcer, now)
        announcer.store()
    return count


def run_forever(db: Database, hosting: Hosting, doorbells: Doorbells) -> None:
    """Fire the timers that are due, wake the notifier, and sleep until the next look."""
    while True:
        waits = [1.0]
        [due] = db.run(NEXT_DUE)
        registry = hosting.registry
        registry.paused = due["paused"]
        triggers = {each.action.trigger for each in registry.contracts.values() if not registry.is_paused(each.plugin)}
        for kind in TIMERS.keys() & {*triggers, "lapse", "hand_over"}:
            if due[kind] is None:
                continue
            if due[kind] > due["now"]:
                waits.append((due[kind] - due["now"]).total_seconds())
            elif _fire_two_batches(db, hosting, TIMERS[kind], due["now"]):
                doorbells.send("notifier")
                waits.append(0.001)  # Long enough for live turns to go first.
        gevent.sleep(min(waits))


def _fire_two_batches(db: Database, hosting: Hosting, look: Look, now: datetime.datetime) -> bool:
    """Return whether any timer was looked at. One batch is worked out while Postgres stores the other."""
    return any(Group().map(partial(fire, db, hosting, look), [now, now]))
