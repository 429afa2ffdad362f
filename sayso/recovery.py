"""The rules of retry and recovery, which the executor and `sayso.testing` both follow. Plugins do not use this module.

An attempt is *dispatched* once a try may have had an effect outside Sayso. Until then, a failure is tried again.
From then on nothing is provably safe, so only the action's recovery mode applies.
"""

import datetime
import math
from collections.abc import Sequence
from typing import Literal

from sayso.actions import HERE
from sayso.errors import InvalidInput, Refused, ReplyTooLarge, TryLater, Unreachable
from sayso.manifest import ActionManifest

MOST_TRIES = 5
REPEAT_WITHIN = datetime.timedelta(minutes=10)
"""How long a service can be trusted to remember an idempotency key."""
WAIT_WITHIN = datetime.timedelta(minutes=4)
"""How long after its approval an attempt may wait for a service. A minute later, admins would be told it is stuck."""
SHORT_DELAY = 10
"""The seconds that an attempt may always wait, without a word to the person."""
LOOKUP_SECONDS = (5, 30, 300)
"""When `reconcile` is called, counted from the moment when the outcome became unknown."""

AfterError = Literal["try_again", "refused", "invalid", "unknown"]
"""What an error leads to: another try, a safe failure for one of two reasons, or an unknown outcome."""


def is_unwatched(action: ActionManifest) -> bool:
    """Return whether the action acts outside Sayso but not through the host, and so could act at any point."""
    return action.destination != HERE and {"Http", "Programs"}.isdisjoint(action.methods["execute"])


def may_try(tries: int) -> bool:
    """Return whether the try with this number, counted from 1, is within the limit."""
    return tries <= MOST_TRIES


def may_repeat(action: ActionManifest, tries: int, since_dispatch: datetime.timedelta = datetime.timedelta()) -> bool:
    """Return whether the try with this number may run, although an earlier one may have had its effect."""
    return action.recovery == "provider_idempotency" and may_try(tries) and since_dispatch < REPEAT_WITHIN


def is_dispatched_after(
    error: Exception, effects: Sequence[int | None], *, was_dispatched: bool, ran_unwatched: bool
) -> bool:
    """Return whether the try that raised this error, or any before it, may have had an effect.

    `effects` has a status for each write that the try sent through the host, or None for one that got no response.
    """
    if was_dispatched:
        return True
    if not effects:
        return ran_unwatched and not isinstance(error, Refused | InvalidInput)
    # A plugin's refusal is believed only after exactly one write, which got a response.
    # Unreachable is no such refusal: the host raises it about a later request, so it says nothing of that write.
    is_plugins_refusal = isinstance(error, Refused) and not isinstance(error, Unreachable)
    return not is_plugins_refusal or len(effects) > 1 or None in effects


def asked_delay(error: Exception, retry_after: float | None) -> float:
    """Return the seconds that the plugin, or the service in its last response, wants to pass before another try."""
    return max(error.seconds if isinstance(error, TryLater) else 0, retry_after or 0)


def decide_after_error(
    action: ActionManifest,
    error: Exception,
    tries: int,
    *,
    is_dispatched: bool,
    delay: float = 0,
    since_approval: datetime.timedelta = datetime.timedelta(),
) -> AfterError:
    """Return what follows when the try with this number has raised this error. No try comes sooner than `delay`."""
    may_wait = delay <= max(SHORT_DELAY, (WAIT_WITHIN - since_approval).total_seconds())
    if is_dispatched:
        return "try_again" if may_wait and may_repeat(action, tries + 1) else "unknown"
    if isinstance(error, InvalidInput):
        return "invalid"
    if not may_wait or isinstance(error, ReplyTooLarge):
        return "refused"
    if isinstance(error, TryLater) and may_try(tries + 1):
        return "try_again"
    # An unexpected error has no words for the person. It is tried again until `may_try` ends the attempt.
    return "refused" if isinstance(error, Refused) else "try_again"


def seconds_to_next_try(tries: int, delay: float = 0) -> float:
    """Return how long to wait after the try with this number, which is at least the delay that was asked for."""
    return max(0.5 * 2.0 ** (tries - 1), delay)


def word_refusal(error: Exception, delay: float) -> str:
    """Return the reason that the person is given, with when to ask again if the service has named a time."""
    reason = str(error) if isinstance(error, Refused | ReplyTooLarge) else "The service is busy."
    return f"{reason} Please ask again in {word_delay(delay)}.".strip() if delay > SHORT_DELAY else reason


def word_delay(seconds: float) -> str:
    """Return a delay of several seconds or more in words, rounded up."""
    units = (("days", 86_400), ("hours", 3600), ("minutes", 60))
    unit, size = next(((unit, size) for unit, size in units if seconds >= 2 * size), ("seconds", 1))
    return f"{math.ceil(seconds / size)} {unit}"


def lookup_seconds(action: ActionManifest) -> Sequence[int]:
    """Return when an unknown outcome of this action is looked up. With no lookups, it waits for an admin."""
    return LOOKUP_SECONDS if action.recovery == "correlation_lookup" else ()


def seconds_to_next_lookup(waited: datetime.timedelta) -> float | None:
    """Return how long to wait after a lookup that found nothing, or None if that was the last."""
    seconds = waited.total_seconds()
    return next((due - seconds for due in LOOKUP_SECONDS if due > seconds), None)
