"""The rules that Sayso and its stand-in, `sayso.testing`, both keep. Plugins do not use this module."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from sayso import repeats
from sayso.actions import HERE
from sayso.errors import InvalidInput, NotGranted, Refused, Unreachable
from sayso.horizon import FIRST_DAY, LAST_DAY, is_within_horizon
from sayso.manifest import ActionManifest, Api
from sayso.text import hidden_character
from sayso.todos import Todo

MOST_TRIES = 5
LOOKS = (5, 30, 300)
"""When `reconcile` is called, in seconds after the outcome became unknown."""
READS = ("GET", "HEAD")
WRITES = ("POST", "PUT", "PATCH", "DELETE")
MAY_WRITE = ("observe", "install", "run")
"""The methods of hooks and commands that do not come before an approval."""


def granted_api(
    apis: Sequence[Api], settings: Mapping[str, Any], method: str, url: str, *, may_write: bool
) -> tuple[str, Api]:
    """The api that this request is for, after its address. Raises NotGranted."""
    by_address = {api.address(settings): api for api in apis}
    base = next((base for base in by_address if url.startswith(("/", f"{base}/")) or url == base), None)
    climbs = ".." in unquote(url.partition("?")[0]).split("/")
    if not base or climbs or method not in (READS + WRITES if may_write else READS):
        raise NotGranted("That address or method is not granted here.")
    return base, by_address[base]


def is_unwatched(action: ActionManifest) -> bool:
    """An action that acts outside Sayso, but not through the host, could do so at any point."""
    return action.destination != HERE and {"Http", "Programs"}.isdisjoint(action.methods["execute"])


def changed_nothing(error: Exception, effects: Sequence[int | None], *, ran_unwatched: bool) -> bool:
    """Whether a try that ended in this error provably had no effect. `effects` are statuses, or None for no reply."""
    if not effects:
        return not ran_unwatched or isinstance(error, Refused | InvalidInput)
    # A plugin's word that nothing changed counts for one effect that was answered, and for no more.
    # Unreachable is the host's word, about some later request.
    is_own_word = isinstance(error, Refused) and not isinstance(error, Unreachable)
    return is_own_word and len(effects) == 1 and None not in effects


def is_progress(before: Todo, after: Todo) -> bool:
    """Moving a repeat on by a day is no new revision, so the buttons of its other rings stay good."""
    return replace(after, rings_on=None, rang_on=None) == replace(before, rings_on=None, rang_on=None)


def is_renaming(before: Todo, after: Todo) -> bool:
    """A new description alone leaves the rings as they stand."""
    renamed = replace(before, description=after.description, revision=after.revision)
    return after == renamed and after.description != before.description


def rests_on_rings(before: Todo, after: Todo) -> bool:
    """A change to a repeat is worked out from where its rings stood, which no revision covers."""
    is_change = before.done == after.done and not (is_progress(before, after) or is_renaming(before, after))
    return bool(before.repeat) and is_change


def usable(todo: Todo, before: Todo | None = None) -> Todo:
    """Return the todo if it can be stored and the timers can read it. Raises Refused.

    A date beyond the horizon passes only if the todo had it `before`.
    """
    had = {before.date, before.rings_on, before.rang_on} if before else set()
    if not all(is_within_horizon(day) for day in {todo.date, todo.rings_on, todo.rang_on} - had if day):
        raise Refused(f"A todo's date must lie in the years {FIRST_DAY.year} to {LAST_DAY.year}.")
    try:
        ZoneInfo(todo.timezone)
        is_sound = todo.repeat is None or (todo.time is not None and repeats.normalize(todo.repeat) == todo.repeat)
    except (KeyError, ValueError, OSError):
        is_sound = False
    if not is_sound or not 1 <= len(todo.description) <= 500 or hidden_character(todo.description):
        raise Refused("The plugin made a todo that cannot be stored.")
    return todo
