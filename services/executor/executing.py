"""Carries out exactly what was approved, and decides what an unclear outcome leads to.

Until the dispatch mark, any failure is tried again. After it, only the action's recovery mode applies.
"""

import datetime
from dataclasses import replace

import gevent

from sayso.errors import InvalidInput, Refused, TryLater
from services.executor.approved import Approved, read_approved
from services.executor.attempts import Attempt, Ending, mark_dispatched
from services.executor.endings import again, failed_safe, succeeded, unknown
from services.executor.writes import Writes
from shared.database import Database
from shared.hosting import Hosting
from shared.logs import log

MOST_TRIES = 5
EFFECT_SECONDS = 20
# How long a service can be trusted to remember a key.
REPEAT_WITHIN = datetime.timedelta(minutes=10)
# Seconds after the outcome became unknown.
LOOKS = (5, 30, 300)


class NotDispatched(Exception):
    """The lease or the authority has gone, so nothing may be sent."""


class Dispatch:
    """The mark that comes before an outside effect, and what is known of that effect."""

    def __init__(self, db: Database, attempt: Attempt) -> None:
        self._db = db
        self._attempt = attempt
        self.is_marked = False

    def mark(self) -> None:
        if not mark_dispatched(self._db, self._attempt):
            raise NotDispatched
        self.is_marked = True


class Executing:
    def __init__(self, db: Database, hosting: Hosting) -> None:
        self._db = db
        self._hosting = hosting

    def end(self, attempt: Attempt) -> Ending:
        approved = read_approved(self._hosting.registry, attempt)
        if attempt.state == "outcome_unknown":
            return self._look(attempt, approved)
        if attempt.dispatched_at:  # An earlier try may have had its effect, so nothing now is provably safe.
            if approved and attempt.allowed and _may_repeat(attempt, approved):
                return self._execute(attempt, approved)
            return _unknown(attempt, approved)
        if attempt.tries > MOST_TRIES:
            return failed_safe(attempt, "kept_failing")
        if approved is None:
            return failed_safe(attempt, "changed")
        return self._execute(attempt, approved) if attempt.allowed else failed_safe(attempt, "not_allowed")

    def _execute(self, attempt: Attempt, approved: Approved) -> Ending:
        contract, person, dispatch = approved.contract, approved.context.person, Dispatch(self._db, attempt)
        writes = Writes(str(attempt.id), person.timezone)
        hosted = self._hosting.services(contract.plugin, dispatch.mark if contract.is_outside else None)
        http, calls = hosted.http, contract.plugin.calls
        # An action that does not act through the host could do so at any point.
        is_watched = not (contract.is_outside and {"Http", "Programs"}.isdisjoint(contract.action.methods["execute"]))
        services = dict.fromkeys(("OwnTodos", "OwnReminders", "TodoEditor"), writes) | hosted.by_name()
        try:
            with gevent.Timeout(EFFECT_SECONDS, TimeoutError):
                self._hosting.guard(replace(person, now=attempt.now.astimezone(person.now.tzinfo)), approved.event())
                if not is_watched:
                    dispatch.mark()
                receipt = calls.execute(contract.action.name, approved.prepared, approved.context, services)
            return succeeded(attempt, approved, receipt, writes)
        except Exception as error:
            is_refusal = isinstance(error, Refused | InvalidInput)
            if not is_refusal:
                log.warning("action_raised", attempt=attempt.id, error=error)
            # A plugin's word that nothing changed counts for one write that was answered, and for no more.
            untouched = not (http.writes or hosted.ran_a_program) and (is_watched or not dispatch.is_marked)
            is_safe = untouched or (is_refusal and len(http.writes) <= 1 and None not in http.writes)
            if is_safe and not attempt.dispatched_at:
                return _after_nothing_changed(attempt, error)
            if contract.action.recovery == "provider_idempotency" and attempt.tries < MOST_TRIES:
                return again(attempt, _backoff(attempt), dispatched=True)
            return _unknown(attempt, approved)

    def _look(self, attempt: Attempt, approved: Approved | None) -> Ending:
        """Found is success. Not found proves nothing."""
        try:
            if approved:
                with gevent.Timeout(EFFECT_SECONDS, TimeoutError):
                    name, services = (
                        approved.contract.action.name,
                        self._hosting.services(approved.contract.plugin).by_name(),
                    )
                    if receipt := approved.contract.plugin.calls.reconcile(
                        name, approved.prepared, approved.context, services
                    ):
                        return succeeded(attempt, approved, receipt)
        except Exception as error:
            log.warning("lookup_failed", attempt=attempt.id, error=error)
        waited = (attempt.now - (attempt.finished_at or attempt.now)).total_seconds()
        return again(attempt, next((look - waited for look in LOOKS if look > waited), None), dispatched=True)


def _may_repeat(attempt: Attempt, approved: Approved) -> bool:
    is_recent = attempt.now - (attempt.dispatched_at or attempt.now) < REPEAT_WITHIN
    return approved.contract.action.recovery == "provider_idempotency" and is_recent and attempt.tries <= MOST_TRIES


def _after_nothing_changed(attempt: Attempt, error: Exception) -> Ending:
    if isinstance(error, InvalidInput):
        return failed_safe(attempt, "changed")
    if isinstance(error, Refused) and not (isinstance(error, TryLater) and attempt.tries < MOST_TRIES):
        return failed_safe(attempt, "refused", str(error))
    return again(attempt, _backoff(attempt), dispatched=False)


def _unknown(attempt: Attempt, approved: Approved | None) -> Ending:
    action = approved.contract.action if approved else None
    return unknown(attempt, action, LOOKS[0] if action and action.recovery == "correlation_lookup" else None)


def _backoff(attempt: Attempt) -> float:
    return 0.5 * 2.0 ** (attempt.tries - 1)
