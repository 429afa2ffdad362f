"""Keeps a plugin's MCP servers running between calls, each for one person."""

import contextlib
import time
from dataclasses import asdict
from uuid import UUID

import gevent
from gevent.lock import BoundedSemaphore

from sayso.errors import TryLater
from sayso.hashes import hash_json
from sayso_shared.db.database import Begin
from sayso_shared.plugin_host.mcp.loans import Loan, borrow, lending
from sayso_shared.plugin_host.mcp.requests import CallTool, CheckTool, McpConnection, Report
from sayso_shared.plugin_host.mcp.sessions import Session
from sayso_shared.plugin_host.mcp.sole_copy import BUSY, SoleCopy
from sayso_shared.plugin_host.memory import MemoryMonitor

MOST_SESSIONS = 8
IDLE_SECONDS = 300
START_SECONDS = 14
"""The time allowed for all that comes before a call: to wait for a place, start the server and list its tools."""
WARM_SECONDS = 4
"""The part of that time in which a warm server must list its tools, or be replaced."""
LAUNCH_SECONDS = 4
"""The part of that time which is never spent on waiting for another copy of a local server to stop."""
CANCEL_SECONDS = 1
"""How long the client has to report that a call is late, and then the server to act on the cancellation."""

Owner = tuple[str, int]
"""A server's name, and the id of the person whom a session with it is for."""


class CheckFailed(Exception):
    """Raised when the check before a call has not passed, so the call was never sent. `report` says why."""

    def __init__(self, report: Report) -> None:
        super().__init__()
        self.report = report


class WarmServers:
    """The sessions of one generation of a plugin. None ever serves a second person, or outlasts a change of secret."""

    def __init__(self, generation: UUID, monitor: MemoryMonitor, begin: Begin) -> None:
        self._generation, self._monitor, self._begin = generation, monitor, begin
        self._idle: dict[Owner, tuple[Session, gevent.Greenlet[..., None]]] = {}
        """Each waiting session with the timer that will stop it, the least recently used first."""
        self._places = BoundedSemaphore(MOST_SESSIONS)
        """One is held for each session, from before its start until it has stopped."""
        self._held: dict[Session, contextlib.ExitStack] = {}
        """What each session gives back once it has stopped."""
        self._wanted: set[Session] = set()
        """The sessions that must stop so that another copy of their server can start."""
        self._waiting = 0
        self._is_closed = False

    def call(self, owner: Owner | None, connection: McpConnection, check: CheckTool, call: CallTool) -> Report:
        """Call a tool once and return the report, or raise CheckFailed if the check that comes first does not pass.

        With no owner, the call has a session of its own.
        """
        deadline = time.monotonic() + START_SECONDS
        may_borrow = connection.command and owner not in self._idle
        loan = borrow(self._key(owner, connection)) if owner and may_borrow else None
        if loan and (report := _call_on_loan(loan, check, call)):
            return report
        session = self._checked_session(owner, connection, check, deadline)
        report = Report("lost")
        try:
            report = session.ask(call, call.seconds + CANCEL_SECONDS)
        finally:
            if owner is None or report.outcome in ("late", "lost"):
                self._stop(session, after=CANCEL_SECONDS if report.outcome == "late" else 0)
            else:
                self._keep(owner, session)
        return report

    def close(self) -> None:
        """Stop the idle sessions now, and each of the others when its call has ended."""
        self._is_closed = True
        for owner in list(self._idle):
            self._stop_idle(owner)

    def _checked_session(
        self, owner: Owner | None, connection: McpConnection, check: CheckTool, deadline: float
    ) -> Session:
        """Return a session whose server has just listed the tool unchanged. A warm one that fails to is replaced."""
        if owner in self._idle and self._idle[owner][0].connection != connection:
            self._stop_idle(owner)
        if owner in self._idle:
            session = self._take_idle(owner)
            if self._check(session, check, WARM_SECONDS).outcome == "done":
                return session
        session = self._start(owner, connection, deadline)
        if (report := self._check(session, check, deadline - time.monotonic())).outcome != "done":
            raise CheckFailed(report)
        return session

    def _check(self, session: Session, check: CheckTool, seconds: float) -> Report:
        """Return the report on the check, and stop the session unless it has passed."""
        report = Report("lost")
        try:
            report = session.ask(check, seconds)
        finally:
            if report.outcome != "done":
                self._stop(session)
        return report

    def _start(self, owner: Owner | None, connection: McpConnection, deadline: float) -> Session:
        if self._places.locked() and self._idle:
            self._stop_idle(next(iter(self._idle)))
        self._waiting += 1
        try:
            if not self._places.acquire(timeout=max(deadline - time.monotonic(), 0)):
                raise TryLater(BUSY)
        finally:
            self._waiting -= 1
        with contextlib.ExitStack() as held:
            held.callback(self._places.release)
            if connection.command:
                right = SoleCopy(self._begin, connection.command, deadline - time.monotonic() - LAUNCH_SECONDS)
                held.callback(right.close)
            session = Session(connection, self._monitor)
            held.callback(self._wanted.discard, session)
            if connection.command:
                held.callback(gevent.spawn(self._make_way, session, right).kill)
                if owner:
                    held.enter_context(self._lending(owner, session))
            self._held[session] = held.pop_all()
        return session

    def _key(self, owner: Owner, connection: McpConnection) -> str:
        """Return what only a call for the same generation, server, person and secret can know."""
        return hash_json([str(self._generation), owner, asdict(connection)])

    def _lending(self, owner: Owner, session: Session) -> contextlib.AbstractContextManager[None]:
        def take() -> bool:
            return owner in self._idle and self._idle[owner][0] is session and bool(self._take_idle(owner))

        def put_back(is_in_order: bool) -> None:
            if is_in_order:
                self._keep(owner, session)
            else:
                self._stop(session)

        return lending(self._key(owner, session.connection), session, take, put_back)

    def _make_way(self, session: Session, right: SoleCopy) -> None:
        """Once another copy is to start, stop this one: at once if it is idle, and otherwise after its call."""
        right.wait_until_wanted()
        self._wanted.add(session)
        for owner in [owner for owner, (idle, _) in self._idle.items() if idle is session]:
            self._stop_idle(owner)

    def _keep(self, owner: Owner, session: Session) -> None:
        # A session is not kept while a call waits for its place, or for its server.
        if self._is_closed or self._waiting or owner in self._idle or session in self._wanted:
            self._stop(session)
        else:
            self._idle[owner] = session, gevent.spawn_later(IDLE_SECONDS, self._stop_idle, owner)

    def _take_idle(self, owner: Owner) -> Session:
        session, timer = self._idle.pop(owner)
        timer.kill(block=False)
        return session

    def _stop_idle(self, owner: Owner) -> None:
        self._stop(self._take_idle(owner))

    def _stop(self, session: Session, after: float = 0) -> None:
        """Stop the session in the background, since a stuck server takes seconds over it."""
        gevent.spawn_later(after, session.stop).link(lambda _: self._held.pop(session).close())


def _call_on_loan(loan: Loan, check: CheckTool, call: CallTool) -> Report | None:
    """Return the call's report, or None if the check did not pass and nothing was sent."""
    report = None
    try:
        if loan.ask(check, WARM_SECONDS).outcome == "done":
            report = loan.ask(call, call.seconds + CANCEL_SECONDS)
    finally:
        if report and report.outcome == "late":
            gevent.spawn_later(CANCEL_SECONDS, loan.end, is_in_order=False)
        else:
            loan.end(is_in_order=report is not None and report.outcome != "lost")
    return report
