"""The loop that every worker runs: wait for a doorbell or the sweep, claim what it can start now, and start it."""

import contextlib
import secrets
import socket
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Generic, Protocol, TypeVar

import gevent
from gevent.event import Event
from sqlalchemy import Connection, text

from sayso_shared.db.batching import Gatherer
from sayso_shared.db.database import Database, DatabaseUnavailable, as_parameter, load_sql
from sayso_shared.logs import log
from sayso_shared.workers.celery_tasks import CeleryTasks, Result
from sayso_shared.workers.doorbells import Doorbells, WorkerKind
from sayso_shared.workers.loops import keep_running
from sayso_shared.workers.signals import GRACE_SECONDS, on_stop

SWEEP_SECONDS = 1.0
LEASE_SECONDS = 60.0
# A worker that is silent for this long loses its lock, and with it its leases.
FROZEN_SECONDS = 15
# No retry is put off for longer than this. So a later due time was set by a fast clock, and the sweep cuts it short.
LONGEST_WAIT = 300
# The sweep keeps the session busy. If the worker freezes or its machine is cut off, Postgres ends it and the lock goes.
TAKE_LOCK = text(
    "SELECT pg_advisory_lock(abs(hashtext('sayso ' || :kind)), :worker),"
    f" set_config('idle_session_timeout', '{FROZEN_SECONDS}s', false)"
)


class Leased(Protocol):
    """A row that a worker has claimed."""

    @property
    def id(self) -> Any: ...


Job = TypeVar("Job", bound=Leased)


class Worker(ABC, Generic[Job]):
    """A process that leases due rows of one `table`, and performs each in a greenlet of its own."""

    kind: ClassVar[WorkerKind]
    table: ClassVar[str]
    job_name: ClassVar[str]
    lease_seconds = LEASE_SECONDS

    def __init__(self, db: Database, doorbells: Doorbells) -> None:
        self.db = db
        self.doorbells = doorbells
        self.id = 1 + secrets.randbelow(2**31 - 1)
        self.known_as: list[str] = [self.kind]
        """The kinds under which `live_workers` lists it."""
        self.workers = 1
        """The number of workers of this kind that were alive at the last sweep."""
        self.running: dict[gevent.Greenlet[..., None], Job] = {}
        self._hostname = f"{self.kind}@{socket.gethostname()}-{self.id}"
        self._celery_tasks = CeleryTasks(doorbells.app, self._hostname, f"{self.kind}.{self.job_name}")
        self._sweep_sql = load_sql(__file__, "sweep", table=self.table)
        self._awake = Event()
        self._gatherer = Gatherer()
        self._passes: int | None = None
        """How many full workers have passed on the doorbell that woke this one, or None if none woke it."""
        self._was_full = False
        self._stopping = False

    @abstractmethod
    def claim(self) -> Sequence[Job]:
        """Lease due work, no more than can start now."""

    @abstractmethod
    def is_full(self) -> bool:
        """Return whether due work may have been left for want of room."""

    @abstractmethod
    def perform(self, job: Job) -> Result:
        """Do one job, record its end and return its result. If this raises, the sweep makes the job due again."""

    @abstractmethod
    def correlation_id(self, job: Job) -> str:
        """Return the correlation id of the input that led to this job."""

    def wake(self) -> None:
        """Have the loop claim again as soon as it can."""
        self._awake.set()

    def run(self) -> None:
        """Work until asked to stop. Neither store has to be up."""
        on_stop(self._stop)
        self._celery_tasks.answer_flower()
        # Celery's worker returns after a fatal error, and cannot be started twice.
        keep_running("celery", lambda: self.doorbells.listen(self.kind, self._hostname, self._on_doorbell).start())
        keep_running("celery_tasks", self._celery_tasks.publish_forever)
        while not self._stopping:
            try:
                with self.db.hold() as session:
                    for kind in self.known_as:
                        session.execute(TAKE_LOCK, {"kind": kind, "worker": self.id})
                    self._serve(session)
                    self._finish()
            except DatabaseUnavailable:
                gevent.sleep(0.25)

    def sweep(self, session: Connection) -> float:
        """Free orphaned leases, cut impossible waits, and wake if work is due. Return the seconds to sleep."""
        running = as_parameter([str(job.id) for job in self.running.values()])
        ours = {"kind": self.kind, "worker": self.id, "running": running}
        found = session.execute(self._sweep_sql, ours | {"longest_wait": LONGEST_WAIT}).one()
        self.workers = max(found.workers, 1)
        if found.freed:
            log.warning("leases_freed", count=found.freed)
        if found.freed or found.due:
            self.wake()
        return float(min(SWEEP_SECONDS, max(found.next_due or SWEEP_SECONDS, 0.05)))

    def _serve(self, session: Connection) -> None:
        # Sweeps and claims take turns here, so a sweep never sees a lease of ours that `running` lacks.
        sweep_at = 0.0
        while not self._stopping:
            if time.monotonic() >= sweep_at:
                sweep_at = self.sweep(session) + time.monotonic()
            if self._awake.wait(max(sweep_at - time.monotonic(), 0)) and not self._stopping:
                self._gatherer.gather()
                self._awake.clear()
                # A failed claim must not give up the lock. If Postgres is really down, the next sweep fails too.
                with contextlib.suppress(DatabaseUnavailable):
                    self._fill()

    def _fill(self) -> None:
        """Claim due work, and start it."""
        passes, self._passes = self._passes, None
        received = time.time()
        jobs = self.claim()
        self._gatherer.note(len(jobs))
        for job in jobs:
            self.running[gevent.spawn(self._perform, job, received)] = job
        self._was_full = self.is_full()
        # One doorbell wakes one worker. A full one passes it on, until each has had it.
        if self._was_full and passes is not None and passes + 1 < self.workers:
            self.doorbells.send(self.kind, passes + 1)

    def _perform(self, job: Job, received: float) -> None:
        task = self._celery_tasks.start(self.correlation_id(job), received)
        result = Result("worker_stopped", failed=True)
        try:
            with gevent.Timeout(self.lease_seconds):
                result = self.perform(job)
        except (Exception, gevent.Timeout) as error:
            log.error("job_failed", job=job.id, error=error)
            result = Result(type(error).__name__, failed=True)
        finally:
            self._celery_tasks.end(task, result)
            del self.running[gevent.getcurrent()]  # type: ignore[arg-type]
            if self._was_full:
                self.wake()

    def _on_doorbell(self, passes: int) -> None:
        self._passes = passes if self._passes is None else min(passes, self._passes)
        self.wake()

    def _stop(self) -> None:
        self._stopping = True
        self.wake()

    def _finish(self) -> None:
        """Give running jobs a moment to end, stop the rest, and hand their leases back."""
        gevent.joinall(list(self.running), timeout=GRACE_SECONDS)
        gevent.killall(list(self.running), block=False)
        gevent.joinall(list(self.running), timeout=1)
        if returned := self.db.run(load_sql(__file__, "hand_back", table=self.table), worker=self.id):
            log.info("leases_handed_back", count=len(returned))
        with gevent.Timeout(1, False):  # A Redis that hangs must not hold up the stop.
            self._celery_tasks.publish()
