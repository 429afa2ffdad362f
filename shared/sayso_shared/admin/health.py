"""Works out what is wrong with Sayso. Every check, page, metric and alert shows what is found here.

It is worked out when somebody asks, so it adds nothing to the journey, and it changes no row.
"""

import datetime
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass

import psycopg
from sqlalchemy import Connection, exc, func, select, text

from sayso_plugins import BUILT_IN
from sayso_shared.admin import status
from sayso_shared.admin.telegram_link import read_link_states
from sayso_shared.admin.troubles import Code, Trouble, trouble
from sayso_shared.db.database import DatabaseUnavailable
from sayso_shared.db.tables import attempts, installation
from sayso_shared.settings.groups import CoreSettings
from sayso_shared.workers.redis_address import RedisAddress

LONGEST_WAIT_SECONDS = 120
DROPS_COUNT_FOR = datetime.timedelta(days=1)
FAILURES_IN_A_ROW = 3
REDIS_SECONDS = 2
# A disk is nearly full when it has less room than both of these.
LEAST_FREE_BYTES, LEAST_FREE_SHARE = 2**30, 0.1

# On a full disk, changing a row still works for a while, since its page and the log are already there. These rows do
# not fit in this much memory, so Postgres must put them in a new file, of 140 kB, which it deletes at once.
WRITE_A_FILE = "SET LOCAL work_mem = '64kB'; SELECT count(*) FROM generate_series(1, 10000)"
TIMED_PLUGINS = {plugin.manifest.id for plugin in BUILT_IN if any(each.trigger for each in plugin.manifest.actions)}

Check = Callable[[Connection], Iterator[Trouble]]


@dataclass(frozen=True)
class Health:
    """Finds an installation's troubles. `begin` opens a transaction, or raises DatabaseUnavailable."""

    begin: Callable[[], AbstractContextManager[Connection]]
    redis: RedisAddress
    settings: CoreSettings

    def find_troubles(self) -> list[Trouble]:
        """Return everything that is wrong now, the gravest first."""
        return [*self._ask_stores(_find_outages, self._find_work_troubles), *self._find_disk_troubles()]

    def find_outages(self) -> list[Trouble]:
        """Return only the troubles that make Sayso unready: with the stores, the workers or the link to Telegram."""
        return self._ask_stores(_find_outages)

    def _ask_stores(self, *checks: Check) -> list[Trouble]:
        redis = [] if self.redis.responds(REDIS_SECONDS) else [trouble("redis_down", "redis")]
        try:
            with self.begin() as connection:
                return [*redis, *(found for check in checks for found in check(connection))]
        except DatabaseUnavailable:
            return [trouble("postgres_down", "postgres"), *redis]

    def _find_work_troubles(self, connection: Connection) -> Iterator[Trouble]:
        now = status.read_status(connection)
        paused = [switch for switch, is_paused in now.paused.items() if is_paused]
        yield from _find_model_troubles(connection)
        if stalled := status.count_stalled_messages(connection):
            yield trouble("sends_stalled", "telegram", stalled)
        excused = _held_steps([*paused, *(f"plugin:{id}" for id in TIMED_PLUGINS & {*self.settings.plugins_off})])
        for name, step in now.steps.items():
            if step.oldest_seconds > LONGEST_WAIT_SECONDS and name not in excused:
                yield trouble("waiting_too_long", name)
        if now.unknown_attempts:
            latest_at = connection.scalar(select(func.max(attempts.c.finished_at)).where(status.IS_UNKNOWN))
            yield trouble("unknown_outcomes", "attempts", now.unknown_attempts, latest_at)
        counts: list[tuple[Code, str, int]] = [
            ("stuck_attempts", "attempts", now.stuck_attempts),
            ("messages_dropped", "outbox", status.count_dropped_messages(connection, DROPS_COUNT_FOR)),
            ("people_unreachable", "people", status.count_unreachable_people(connection)),
        ]
        yield from (trouble(code, subject, count) for code, subject, count in counts if count)
        yield from (trouble("paused", switch) for switch in paused)

    def _find_disk_troubles(self) -> Iterator[Trouble]:
        """Yield a trouble if the embedded Postgres is short of room. No other server tells how much it has."""
        if (folder := self.settings.home / "postgres").exists():
            disk = shutil.disk_usage(folder)
            if disk.free < min(LEAST_FREE_BYTES, LEAST_FREE_SHARE * disk.total):
                yield trouble("disk_nearly_full", "disk")


def find_missing_workers(connection: Connection) -> list[Trouble]:
    """Return a trouble for each kind of worker of which none is alive."""
    return [trouble("no_worker", kind) for kind, count in status.count_workers(connection).items() if not count]


def _find_outages(connection: Connection) -> Iterator[Trouble]:
    if not _can_write(connection):
        yield trouble("postgres_cannot_write", "postgres")
    yield from find_missing_workers(connection)
    states = read_link_states(connection)
    if not states and connection.scalar(select(installation.c.has_bot)):
        yield trouble("no_ingress", "ingress")
    yield from (trouble(state, "telegram") for state in states if state != "connected")


def _can_write(connection: Connection) -> bool:
    try:
        with connection.begin_nested() as savepoint:
            connection.exec_driver_sql(WRITE_A_FILE)
            savepoint.rollback()  # It puts work_mem back.
    except exc.OperationalError as error:
        if isinstance(error.orig, psycopg.errors.DiskFull | psycopg.errors.IoError):
            return False
        raise
    return bool(connection.scalar(text("SHOW transaction_read_only")) == "off")


def _find_model_troubles(connection: Connection) -> Iterator[Trouble]:
    """Yield what is wrong with the model, judged by the turns since the last one that went well."""
    failures = status.list_latest_failures(connection)
    if "model_config_error" in failures:
        yield trouble("model_refused", "model")
    elif len(failures) >= FAILURES_IN_A_ROW:
        yield trouble("model_failing", "model")


def _held_steps(switches: list[str]) -> set[str]:
    """Return the steps at which work is meant to wait while these switches are paused."""
    plugins = {switch.removeprefix("plugin:") for switch in switches if switch.startswith("plugin:")}
    is_held = {
        "attempts": "execution" in switches or plugins,
        "outbox": "delivery" in switches,
        "timers": plugins & TIMED_PLUGINS,
    }
    return {step for step in is_held if is_held[step]}
