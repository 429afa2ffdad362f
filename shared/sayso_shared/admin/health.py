"""Works out what is wrong with Sayso. Every check, page, metric and alert shows what is found here.

It is worked out when somebody asks, so it adds nothing to the journey, and it changes no row.
"""

import contextlib
import datetime
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import gevent
import psycopg
from sqlalchemy import Connection, exc, func, select, text

from sayso_plugins import BUILT_IN
from sayso_shared.admin import activity, status
from sayso_shared.admin.shown_states import LinkState, is_encoder_missing, read_link_states
from sayso_shared.admin.troubles import Trouble, trouble
from sayso_shared.db.database import Database, DatabaseUnavailable
from sayso_shared.db.tables import attempts, installation
from sayso_shared.settings.groups import CoreSettings
from sayso_shared.workers.redis_address import RedisAddress

POSTGRES_DOWN = trouble("postgres_down", "postgres")
LONGEST_WAIT_SECONDS = 120
DROPS_COUNT_FOR = datetime.timedelta(days=1)
FAILURES_IN_A_ROW = 3
POSTGRES_SECONDS, REDIS_SECONDS = 5, 2
# A disk is nearly full when it has less room than both of these.
LEAST_FREE_BYTES, LEAST_FREE_SHARE = 2**30, 0.1

# This tests for a full disk, on which changing a row would still work for a while. Its rows do not fit in so little
# memory, so Postgres must put them in a new file, of 140 kB, which it deletes at once.
WRITE_A_FILE = "SET LOCAL work_mem = '64kB'; SELECT count(*) FROM generate_series(1, 10000)"
CANNOT_WRITE = (psycopg.errors.DiskFull, psycopg.errors.ConfigurationLimitExceeded, psycopg.errors.IoError)
TIMED_PLUGINS = {plugin.manifest.id for plugin in BUILT_IN if any(each.trigger for each in plugin.manifest.actions)}


def find_troubles(connection: Connection | None, redis: RedisAddress, settings: CoreSettings) -> list[Trouble]:
    """Return everything that is wrong now, the gravest first. `connection` is None if Postgres cannot be reached."""
    found = [*find_outages(connection, redis), *find_disk_troubles(settings)]
    if connection:
        found += [
            *find_model_troubles(connection),
            *_find_encoder_troubles(connection),
            *_find_delivery_troubles(connection),
            *find_unknown_outcomes(connection),
            *_find_waiting_troubles(connection, settings),
        ]
    return found


def find_outages(connection: Connection | None, redis: RedisAddress) -> Iterator[Trouble]:
    """Yield only the troubles that make Sayso unready: with the stores, the workers or the link to Telegram."""
    if not connection:
        yield POSTGRES_DOWN
    elif not _can_write(connection):
        yield trouble("postgres_cannot_write", "postgres")
    if not redis.responds(REDIS_SECONDS):
        yield trouble("redis_down", "redis")
    if connection:
        yield from find_missing_workers(connection)
        yield from _find_link_troubles(connection)


@dataclass(frozen=True)
class Health:
    """A service's way to find the troubles or the outages, whether or not Postgres can be reached."""

    db: Database
    redis: RedisAddress
    settings: CoreSettings

    def find_troubles(self) -> list[Trouble]:
        return self._ask(lambda connection: find_troubles(connection, self.redis, self.settings))

    def find_outages(self) -> list[Trouble]:
        return self._ask(lambda connection: find_outages(connection, self.redis))

    def _ask(self, find: Callable[[Connection | None], Iterable[Trouble]]) -> list[Trouble]:
        try:
            with time_limit(), self.db.begin() as connection:
                return list(find(connection))
        except DatabaseUnavailable:
            return list(find(None))


@contextlib.contextmanager
def time_limit() -> Iterator[None]:
    """Raise DatabaseUnavailable if the block, which should be a quick query, takes so long that Postgres has frozen."""
    # Unlike an ordinary exception, gevent's own makes SQLAlchemy drop the connection and not wait for a rollback.
    with gevent.Timeout(POSTGRES_SECONDS) as limit:
        try:
            yield
        except (gevent.Timeout, exc.DBAPIError):  # The pool's ping, if cut short, raises an error of its own.
            if limit.pending:
                raise
            raise DatabaseUnavailable from None


def find_missing_workers(connection: Connection) -> list[Trouble]:
    """Return a trouble for each kind of worker of which none is alive."""
    return [trouble("no_worker", kind) for kind, count in status.count_workers(connection).items() if not count]


def find_disk_troubles(settings: CoreSettings) -> Iterator[Trouble]:
    """Yield a trouble if the embedded Postgres is short of room. No other server tells how much it has."""
    if (folder := settings.home / "postgres").exists():
        disk = shutil.disk_usage(folder)
        if disk.free < min(LEAST_FREE_BYTES, LEAST_FREE_SHARE * disk.total):
            yield trouble("disk_nearly_full", "disk")


def find_model_troubles(connection: Connection) -> Iterator[Trouble]:
    """Yield what is wrong with the model, judged by the turns since the last one that went well."""
    failures = activity.list_latest_failures(connection)
    if "model_config_error" in failures:
        yield trouble("model_refused", "model")
    elif len(failures) >= FAILURES_IN_A_ROW:
        yield trouble("model_failing", "model")


def find_unknown_outcomes(connection: Connection) -> Iterator[Trouble]:
    """Yield one trouble for all the attempts whose outcome is unknown, if there are any."""
    latest_at = connection.scalar(select(func.max(attempts.c.finished_at)).where(status.IS_UNKNOWN))
    if latest_at and (count := status.count_unknown_attempts(connection)):
        yield trouble("unknown_outcomes", "attempts", count, latest_at)


def find_dropped_messages(connection: Connection) -> Iterator[Trouble]:
    """Yield one trouble for all the messages that were dropped for good in the last day, if there are any."""
    if count := activity.count_dropped_messages(connection, DROPS_COUNT_FOR):
        yield trouble("messages_dropped", "outbox", count)


def _find_link_troubles(connection: Connection) -> Iterator[Trouble]:
    states = read_link_states(connection)
    if not states and connection.scalar(select(installation.c.has_bot)):
        yield trouble("no_ingress", "ingress")
    for state in states:
        # One more ingress that starts beside a connected one takes nothing away.
        if state != "telegram_starting" or "connected" not in states:
            yield from find_link_outage(state)


def find_link_outage(state: LinkState) -> Iterator[Trouble]:
    """Yield the trouble, if any, that makes an ingress in this state unready."""
    # A proxy may send nothing to an unready ingress, and then Telegram's posts could never stop failing.
    if state != "connected" and state != "telegram_webhook_failing":
        yield trouble(state, "telegram")


def _find_encoder_troubles(connection: Connection) -> Iterator[Trouble]:
    if is_encoder_missing(connection):
        yield trouble("no_encoder", "interpreter")


def _find_delivery_troubles(connection: Connection) -> Iterator[Trouble]:
    if "telegram_webhook_failing" in read_link_states(connection):
        yield trouble("telegram_webhook_failing", "telegram")
    if stalled := status.count_stalled_messages(connection):
        yield trouble("sends_stalled", "telegram", stalled)
    yield from find_dropped_messages(connection)
    if unreachable := status.count_unreachable_people(connection):
        yield trouble("people_unreachable", "people", unreachable)


def _find_waiting_troubles(connection: Connection, settings: CoreSettings) -> Iterator[Trouble]:
    now = status.read_status(connection)
    paused = [switch for switch, is_paused in now.paused.items() if is_paused]
    held = _held_steps(paused, settings.plugins_off)
    if now.stuck_attempts and "attempts" not in held:
        yield trouble("stuck_attempts", "attempts", now.stuck_attempts)
    for name, step in now.steps.items():
        if step.oldest_seconds > LONGEST_WAIT_SECONDS and name not in held:
            yield trouble("waiting_too_long", name)
    yield from (trouble("paused", switch) for switch in paused)


def _can_write(connection: Connection) -> bool:
    try:
        with connection.begin_nested() as savepoint:
            connection.exec_driver_sql(WRITE_A_FILE)
            savepoint.rollback()  # It puts work_mem back.
    except exc.OperationalError as error:
        if isinstance(error.orig, CANNOT_WRITE):
            return False
        raise
    return bool(connection.scalar(text("SHOW transaction_read_only")) == "off")


def _held_steps(switches: list[str], plugins_off: list[str]) -> set[str]:
    """Return the steps at which work is meant to wait while these switches are paused and these plugins are off."""
    plugins = {switch.removeprefix("plugin:") for switch in switches if switch.startswith("plugin:")}
    is_held = {
        "attempts": "execution" in switches or plugins,
        "outbox": "delivery" in switches,
        "timers": TIMED_PLUGINS & {*plugins, *plugins_off},
    }
    return {step for step in is_held if is_held[step]}
