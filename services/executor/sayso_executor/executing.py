"""Carries out exactly what was approved, and decides what an unclear outcome leads to.

Until the dispatch mark, any failure is tried again. After it, only the action's recovery mode applies.
"""

import datetime
from dataclasses import replace

import gevent

from sayso.errors import InvalidInput, Refused, TryLater
from sayso.rules import LOOKS, MOST_TRIES
from sayso_executor.approved import Approved, read_approved
from sayso_executor.attempts import ClaimedAttempt, Ending
from sayso_executor.dispatch import Dispatch
from sayso_executor.endings import again, failed_safe, succeeded, unknown
from sayso_executor.writes import Writes
from sayso_shared.db.database import Database
from sayso_shared.logs import log
from sayso_shared.plugin_host.checks import WRITERS
from sayso_shared.plugin_host.hosting import Hosting

EFFECT_SECONDS = 20
# An MCP tool's server starts first. This is above the client's own limits, and below the lease.
MCP_SECONDS = 50
# How long a service can be trusted to remember a key.
REPEAT_WITHIN = datetime.timedelta(minutes=10)


class Executing:
    def __init__(self, db: Database, hosting: Hosting) -> None:
        self._db = db
        self._hosting = hosting

    def end(self, attempt: ClaimedAttempt) -> Ending:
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

    def _execute(self, attempt: ClaimedAttempt, approved: Approved) -> Ending:
        contract, person = approved.contract, approved.context.person
        dispatch, writes = (
            Dispatch(self._db, self._hosting, attempt, contract),
            Writes(str(attempt.id), person.timezone),
        )
        services = dispatch.services.by_name() | dict.fromkeys(WRITERS, writes)
        try:
            with gevent.Timeout(MCP_SECONDS if contract.action.server else EFFECT_SECONDS, TimeoutError):
                # A shortcut has no preview, and after a dispatch it is too late to say that nothing ran.
                if attempt.draft_id and not attempt.dispatched_at and not approved.reads_as(attempt.preview_hash):
                    return failed_safe(attempt, "changed")
                self._hosting.guard(replace(person, now=attempt.now.astimezone(person.now.tzinfo)), approved.event())
                dispatch.begin()
                receipt = contract.plugin.calls.execute(
                    contract.action.name, approved.prepared, approved.context, services
                )
        except Exception as error:
            if not isinstance(error, Refused):
                log.warning("action_raised", attempt=attempt.id, error=error)
            if dispatch.changed_nothing(error):
                return _after_nothing_changed(attempt, error)
            if contract.action.recovery == "provider_idempotency" and attempt.tries < MOST_TRIES:
                return again(attempt, _backoff(attempt), dispatched=True)
            return _unknown(attempt, approved)
        return succeeded(attempt, approved, receipt, writes)

    def _look(self, attempt: ClaimedAttempt, approved: Approved | None) -> Ending:
        """Found is success. Not found proves nothing."""
        if approved:
            plugin, action = approved.contract.plugin, approved.contract.action.name
            services = self._hosting.services(plugin).by_name()
            try:
                with gevent.Timeout(EFFECT_SECONDS, TimeoutError):
                    if receipt := plugin.calls.reconcile(action, approved.prepared, approved.context, services):
                        return succeeded(attempt, approved, receipt)
            except Exception as error:
                log.warning("lookup_failed", attempt=attempt.id, error=error)
        waited = _time_since(attempt, attempt.finished_at).total_seconds()
        return again(attempt, next((look - waited for look in LOOKS if look > waited), None), dispatched=True)


def _time_since(attempt: ClaimedAttempt, then: datetime.datetime | None) -> datetime.timedelta:
    """Return how long ago that was. A moment far ahead was timed by a fast clock, so it cannot count as recent."""
    return abs(attempt.now - (then or attempt.now))


def _may_repeat(attempt: ClaimedAttempt, approved: Approved) -> bool:
    is_recent = _time_since(attempt, attempt.dispatched_at) < REPEAT_WITHIN
    return approved.contract.action.recovery == "provider_idempotency" and is_recent and attempt.tries <= MOST_TRIES


def _after_nothing_changed(attempt: ClaimedAttempt, error: Exception) -> Ending:
    if isinstance(error, InvalidInput):
        return failed_safe(attempt, "changed")
    if isinstance(error, Refused) and not (isinstance(error, TryLater) and attempt.tries < MOST_TRIES):
        return failed_safe(attempt, "refused", str(error))
    return again(attempt, _backoff(attempt), dispatched=False)


def _unknown(attempt: ClaimedAttempt, approved: Approved | None) -> Ending:
    action = approved.contract.action if approved else None
    return unknown(attempt, action, LOOKS[0] if action and action.recovery == "correlation_lookup" else None)


def _backoff(attempt: ClaimedAttempt) -> float:
    return 0.5 * 2.0 ** (attempt.tries - 1)
