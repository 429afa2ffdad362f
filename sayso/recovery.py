"""The rules of retry and recovery, which the executor and `sayso.testing` both follow. Plugins do not use this module.

An attempt is *dispatched* once a try may have had an effect outside Sayso. Until then, a failure is tried again.
From then on nothing is provably safe, so only the action's recovery mode applies.
"""

import datetime
from collections.abc import Sequence
from typing import Literal

from sayso.actions import HERE
from sayso.errors import InvalidInput, Refused, TryLater, Unreachable
from sayso.manifest import ActionManifest

MOST_TRIES = 5
REPEAT_WITHIN = datetime.timedelta(minutes=10)
"""How long a service can be trusted to remember an idempotency key."""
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
    # A plugin's word that nothing changed counts for one write that got a response, and for no more.
    # Unreachable is the host's word, and is about some later request.
    is_own_word = isinstance(error, Refused) and not isinstance(error, Unreachable)
    return not is_own_word or len(effects) > 1 or None in effects


def decide_after_error(action: ActionManifest, error: Exception, tries: int, *, is_dispatched: bool) -> AfterError:
    """Return what follows when the try with this number has raised this error."""
    if is_dispatched:
        return "try_again" if may_repeat(action, tries + 1) else "unknown"
    if isinstance(error, InvalidInput):
        return "invalid"
    if isinstance(error, TryLater) and may_try(tries + 1):
        return "try_again"
    # An unexpected error has no words for the person. It is tried again until `may_try` ends the attempt.
    return "refused" if isinstance(error, Refused) else "try_again"


def seconds_to_next_try(tries: int) -> float:
    """Return how long to wait after the try with this number."""
    return 0.5 * 2.0 ** (tries - 1)


def lookup_seconds(action: ActionManifest) -> Sequence[int]:
    """Return when an unknown outcome of this action is looked up. With no lookups, it waits for an admin."""
    return LOOKUP_SECONDS if action.recovery == "correlation_lookup" else ()


def seconds_to_next_lookup(waited: datetime.timedelta) -> float | None:
    """Return how long to wait after a lookup that found nothing, or None if that was the last."""
    seconds = waited.total_seconds()
    return next((due - seconds for due in LOOKUP_SECONDS if due > seconds), None)
