"""Stops a service inside Postgres at an exact point, with no hook in the product."""

import contextlib

import psycopg

from tests.kit.waiting import until

WAITING = "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'"


class Tripwire:
    def __init__(self, sayso):
        self._sayso = sayso

    def wait(self):
        """Until a statement has reached the point."""
        until(lambda: self._sayso.sql(WAITING), explain=self._sayso.explain)

    def abort(self):
        """The waiting statement never commits. Postgres alone would finish it even though its client is dead."""
        self._sayso.sql(f"SELECT pg_terminate_backend(pid, 5000) FROM ({WAITING}) AS waiting")


@contextlib.contextmanager
def trigger(sayso, point, body):
    """`point` is as in CREATE TRIGGER: "AFTER INSERT ON tasks FOR EACH ROW"."""
    source = f"$$ BEGIN {body}; RETURN NEW; END $$"
    sayso.sql(f"CREATE FUNCTION trip() RETURNS trigger SECURITY DEFINER LANGUAGE plpgsql AS {source}")
    sayso.sql(f"CREATE TRIGGER trip {point} EXECUTE FUNCTION trip()")
    try:
        yield
    finally:
        sayso.sql("DROP FUNCTION trip CASCADE")


@contextlib.contextmanager
def tripwire(sayso, point):
    with (
        trigger(sayso, point, "PERFORM pg_advisory_xact_lock_shared(1)"),
        psycopg.connect(sayso.database_url) as holder,
    ):
        holder.execute("SELECT pg_advisory_lock(1)")
        yield Tripwire(sayso)
