"""Counts a hook's failures, to distinguish one that is broken from one that cannot handle some input."""

from dataclasses import dataclass, field

INPUTS_TO_DISABLE = 3


@dataclass
class HookFailures:
    """The inputs on which a hook has failed for one action, in this process, since it last worked.

    One input never disables a hook, and nobody can disable it for others with what they write.
    """

    _latest: dict[int, str] = field(default_factory=dict)
    """The hash of each person's latest failed input."""
    _hung: dict[int, set[str]] = field(default_factory=dict)
    """The hashes of each person's inputs on which the hook ran out of time."""

    def add(self, person_id: int, input_hash: str, *, hung: bool) -> None:
        self._latest[person_id] = input_hash
        if hung:
            self._hung.setdefault(person_id, set()).add(input_hash)

    def clear(self) -> None:
        self._latest.clear()
        self._hung.clear()

    def is_disabled_for(self, person_id: int) -> bool:
        """Return whether the hook fails for several people, or keeps this one waiting, who may be the only one."""
        return max(len(set(self._latest.values())), len(self._hung.get(person_id, ()))) >= INPUTS_TO_DISABLE
