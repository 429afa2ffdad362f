"""The steps of a claimed attempt: whether it may run, its try, and the lookup of an unknown outcome.

The rules of retry and recovery are in `sayso.recovery`. Each step returns an `Ending`, which the worker stores.
"""

import datetime

import gevent

from sayso import recovery
from sayso.account_writes import account_services
from sayso.accounts import ACCOUNT_CHANGED
from sayso.errors import NoReply, Refused, TryLater, Unreachable
from sayso.writes import TodoWriter, writing_services
from sayso_executor import endings
from sayso_executor.account_writes import account_writer
from sayso_executor.approved import Approved, read_approved
from sayso_executor.asking import RequestWriter
from sayso_executor.attempts import ClaimedAttempt, Ending
from sayso_executor.dispatch import Dispatch
from sayso_executor.membership import MembersWriter
from sayso_shared.db.database import Database
from sayso_shared.logs import log
from sayso_shared.plugin_host.hosting import Hosting
from sayso_shared.plugin_host.mcp.errors import ToolFailed, ToolRefused
from sayso_shared.plugin_host.singles import ItemRefused, bind_singles, guard_singles
from sayso_shared.records import replace

EFFECT_SECONDS = 20
# An MCP tool has to start its server first. This limit is above the MCP client's own, and below the lease.
MCP_SECONDS = 57
# The code that is kept for an error. The first class that fits counts.
CODES = {
    Unreachable: "unreachable",
    TryLater: "busy",
    Refused: "refused",
    ToolFailed: "tool_error",
    NoReply: "no_response",
    TimeoutError: "timed_out",
    Exception: "plugin_error",
}


class AttemptSteps:
    """The steps that take a claimed attempt to its ending, and carry out exactly what was approved."""

    def __init__(self, db: Database, hosting: Hosting) -> None:
        self._db = db
        self._hosting = hosting

    def decide_ending(self, attempt: ClaimedAttempt) -> Ending:
        """Decide whether the attempt is tried, looked up or given up, and return how that ends."""
        approved = read_approved(self._hosting.registry, attempt)
        if attempt.state == "outcome_unknown":
            return self.look_up_outcome(attempt, approved)
        if attempt.dispatched_at:
            return self.repeat_if_safe(attempt, approved)
        if not recovery.may_try(attempt.tries):
            return endings.failed_safe(attempt, "kept_failing")
        if approved is None:
            return endings.failed_safe(attempt, "changed")
        if not attempt.allowed:
            return endings.failed_safe(attempt, "not_allowed")
        return self.try_action(attempt, approved)

    def try_action(self, attempt: ClaimedAttempt, approved: Approved) -> Ending:
        """Check the preview and ask the guards, then run the action once."""
        contract, person = approved.contract, approved.context.person
        account = self._hosting.account(contract, attempt.person_id)
        if account.secrets_revision != approved.secrets_revision:
            if attempt.dispatched_at:  # Under another account, even the same key could have the effect twice.
                return endings.unknown(attempt, contract.action, "interrupted")
            return endings.failed_safe(attempt, "changed", ACCOUNT_CHANGED)
        dispatch = Dispatch(self._db, self._hosting, attempt, contract, account)
        writer, requests = TodoWriter(attempt.id, person.timezone), RequestWriter(attempt.id)
        members = MembersWriter(person.name)
        services = dispatch.services.by_name() | writing_services(writer)
        services |= {"Requests": requests, "ListMembers": members}
        if account_edits := account_writer(self._db, contract, attempt.person_id):
            services |= account_services(account_edits)
        try:
            with gevent.Timeout(MCP_SECONDS if contract.action.server else EFFECT_SECONDS, TimeoutError):
                # A shortcut has no preview, and after a dispatch it is too late to say that nothing ran.
                has_preview = attempt.draft_id or attempt.request_id
                if has_preview and not attempt.dispatched_at and not approved.reads_as(attempt.preview_hash):
                    return endings.failed_safe(attempt, "changed")
                self._ask_guards(attempt, approved)
                dispatch.begin()
                receipt = contract.plugin.calls.execute(
                    contract.action.name, approved.prepared, approved.context, services
                )
        except Exception as error:
            if not isinstance(error, Refused):
                log.warning("action_raised", attempt=attempt.id, error=error)
            return _end_after_error(attempt, approved, error, dispatch)
        ending = endings.succeeded(attempt, approved, receipt, writer.writes, requests.asked)
        if members.writes:
            ending = replace(ending, writes=[*(ending.writes or ()), *members.writes])
        return replace(ending, account_writes=account_edits.writes) if account_edits else ending

    def _ask_guards(self, attempt: ClaimedAttempt, approved: Approved) -> None:
        """Raise Refused if a guard now vetoes the proposal or one of its singles, or a single's action has gone."""
        person = approved.context.person
        person_now = replace(person, now=attempt.now.astimezone(person.now.tzinfo))
        self._hosting.guard(person_now, approved.event())
        if approved.contract.action.is_batch:
            singles = bind_singles(approved.contract, approved.prepared, person, approved.registry.catalog(None))
            guard_singles(self._hosting, person_now, singles)

    def repeat_if_safe(self, attempt: ClaimedAttempt, approved: Approved | None) -> Ending:
        """Try again after a try that may have had its effect, if the action allows it. Else the outcome is unknown."""
        since_dispatch = _time_since(attempt, attempt.dispatched_at)
        if (
            approved
            and attempt.allowed
            and recovery.may_repeat(approved.contract.action, attempt.tries, since_dispatch)
        ):
            return self.try_action(attempt, approved)
        return endings.unknown(attempt, approved.contract.action if approved else None, "interrupted")

    def look_up_outcome(self, attempt: ClaimedAttempt, approved: Approved | None) -> Ending:
        """Ask the plugin to find the effect. To find it is a success, whereas not to find it proves nothing."""
        if approved:
            plugin, action = approved.contract.plugin, approved.contract.action.name
            try:
                account = self._hosting.account(approved.contract, attempt.person_id)
                services = self._hosting.services(plugin, account=account, person_id=attempt.person_id).by_name()
                with gevent.Timeout(EFFECT_SECONDS, TimeoutError):
                    if receipt := plugin.calls.reconcile(action, approved.prepared, approved.context, services):
                        return endings.succeeded(attempt, approved, receipt)
            except Exception as error:
                log.warning("lookup_failed", attempt=attempt.id, error=error)
        due_in = recovery.seconds_to_next_lookup(_time_since(attempt, attempt.finished_at))
        return endings.again(attempt, due_in, dispatched=True)


def _end_after_error(attempt: ClaimedAttempt, approved: Approved, error: Exception, dispatch: Dispatch) -> Ending:
    action, is_dispatched = approved.contract.action, dispatch.is_dispatched_after(error)
    code = next(code for kind, code in CODES.items() if isinstance(error, kind))
    delay = recovery.asked_delay(error, dispatch.services.http.retry_after)
    since_approval = _time_since(attempt, attempt.created_at)
    match recovery.decide_after_error(
        action, error, attempt.tries, is_dispatched=is_dispatched, delay=delay, since_approval=since_approval
    ):
        case "try_again" if delay > recovery.SHORT_DELAY and recovery.may_try(attempt.tries + 1):
            return endings.waiting(attempt, delay, dispatched=is_dispatched)
        case "try_again":
            return endings.again(attempt, recovery.seconds_to_next_try(attempt.tries, delay), dispatched=is_dispatched)
        case "refused":
            about = error.about if isinstance(error, ItemRefused | ToolRefused) else ""
            return endings.failed_safe(attempt, code, recovery.word_refusal(error, delay), dispatch.last_status, about)
        case "invalid":
            return endings.failed_safe(attempt, "changed")
        case "unknown":
            words = error.words if isinstance(error, ToolFailed) else ""
            return endings.unknown(attempt, action, code, dispatch.last_status, words)


def _time_since(attempt: ClaimedAttempt, then: datetime.datetime | None) -> datetime.timedelta:
    """Return how long ago that was. A moment far ahead was timed by a fast clock, so it cannot count as recent."""
    return abs(attempt.now - (then or attempt.now))
