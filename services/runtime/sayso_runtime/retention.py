"""Deletes what has outlived its term, in small batches. Every runtime worker tries; a lock lets one at a time in."""

import datetime
import random
from pathlib import Path

import gevent
from sqlalchemy import ColumnElement, Table, Text, any_, delete, func, literal_column, select, text, true

from sayso_shared.db import tables, upgrade_backups
from sayso_shared.db.database import Database, load_sql
from sayso_shared.logs import log

BATCH = 1000
EVERY_SECONDS = 600
TEXT_DAYS = 30
RECORD_DAYS = 365
# How many days each table's rows are kept.
DAYS = {
    # Telegram may redeliver for a day, and may use an id again after a week.
    tables.seen: 2,
    tables.codes: 2,
    tables.browsers: TEXT_DAYS,
    tables.inputs: TEXT_DAYS,
    tables.events: TEXT_DAYS,
    tables.summaries: TEXT_DAYS,
    tables.deletions: TEXT_DAYS,
    tables.drafts: TEXT_DAYS,
    tables.proposals: TEXT_DAYS,
    tables.submissions: TEXT_DAYS,  # Before the requests, from which their states are worked out.
    tables.requests: TEXT_DAYS,  # Its copies go with it.
    tables.presentations: TEXT_DAYS,
    tables.outbox: TEXT_DAYS,
    tables.open_rings: TEXT_DAYS,
    tables.load_receipts: TEXT_DAYS,
    tables.context_receipts: TEXT_DAYS,
    tables.attempts: RECORD_DAYS,
    tables.audit: RECORD_DAYS,
    tables.token_use: RECORD_DAYS,
}
READ_CLOCK = load_sql(__file__, "read_retention_clock")
TAKE_LOCK = text("SELECT pg_try_advisory_xact_lock(hashtext('sayso retention'))")


def run_forever(db: Database, home: Path) -> None:
    gevent.sleep(random.uniform(2, 4))  # Recovery after a start comes first.
    while True:
        if deleted := delete_old(db, home):
            log.info("old_records_deleted", **deleted)
        gevent.sleep(EVERY_SECONDS)


def delete_old(db: Database, home: Path) -> dict[str, int]:
    """Delete old rows and upgrade backups, and return how many rows went from each table.

    Stop early if another worker is at it.
    """
    [clock] = db.run(READ_CLOCK)
    if clock["is_doubted"]:
        log.warning("clock_leapt_ahead")
    deleted: dict[str, int] = {}
    for table, days in DAYS.items():
        count = BATCH
        while count == BATCH:
            with db.begin() as connection:
                if not connection.scalar(TAKE_LOCK):
                    return deleted
                count = connection.execute(delete(table).where(_oldest(table, days, clock["now"]))).rowcount
            if count:
                deleted[table.name] = deleted.get(table.name, 0) + count
                gevent.sleep(0.02)  # Leaves Postgres to live work.
    upgrade_backups.delete_old(home, clock["now"])
    return deleted


def _oldest(table: Table, days: int, now: datetime.datetime) -> ColumnElement[bool]:
    # An attempt that is still open must stay, however old: somebody is owed its answer.
    is_over = (
        table.c.state.in_(["succeeded", "failed_safe", "manually_resolved"]) if table is tables.attempts else true()
    )
    is_old = table.c.created_at < now - datetime.timedelta(days)
    place = literal_column("ctid", Text)
    batch = select(place).select_from(table).where(is_old, is_over).order_by(table.c.created_at).limit(BATCH)
    return place == any_(func.array(batch.correlate(None).scalar_subquery()))
