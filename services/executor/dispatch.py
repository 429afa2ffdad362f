"""The mark that comes before an outside effect, and what the host can tell about that effect afterwards."""

from sayso.errors import InvalidInput, Refused, Unreachable
from services.executor.attempts import Attempt, mark_dispatched
from shared.database import Database
from shared.hosting import Hosting
from shared.registry import Contract


class NotDispatched(Exception):
    """The lease or the authority has gone, so nothing may be sent."""


class Dispatch:
    """One try at an attempt."""

    def __init__(self, db: Database, hosting: Hosting, attempt: Attempt, contract: Contract) -> None:
        self._db, self._attempt = db, attempt
        self._is_marked = False
        # An action that does not act through the host could do so at any point.
        self._is_unwatched = contract.is_outside and {"Http", "Programs"}.isdisjoint(contract.action.methods["execute"])
        self.services = hosting.services(contract.plugin, self._mark if contract.is_outside else None)

    def begin(self) -> None:
        """Call just before the action. Otherwise the mark is made by its first write."""
        if self._is_unwatched:
            self._mark()

    def changed_nothing(self, error: Exception) -> bool:
        """Whether this try, which ended in this error, and every try before it provably had no effect."""
        writes = self.services.http.writes
        effects = len(writes) + self.services.programs_run
        if self._attempt.dispatched_at:
            return False
        if not effects:
            return not (self._is_unwatched and self._is_marked) or isinstance(error, Refused | InvalidInput)
        # A plugin's word that nothing changed counts for one effect that was answered, and for no more.
        # Unreachable is the host's word, about some later request.
        return isinstance(error, Refused) and not isinstance(error, Unreachable) and effects == 1 and None not in writes

    def _mark(self) -> None:
        if not mark_dispatched(self._db, self._attempt):
            raise NotDispatched
        self._is_marked = True
