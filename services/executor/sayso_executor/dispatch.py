"""The mark that comes before an outside effect, and what the host can tell about that effect afterwards."""

from sayso import recovery
from sayso_executor.attempts import ClaimedAttempt, mark_dispatched
from sayso_shared.db.database import Database
from sayso_shared.plugin_host.contracts import Contract
from sayso_shared.plugin_host.hosting import Hosting
from sayso_shared.plugin_host.open_account import OpenAccount


class NotDispatched(Exception):
    """Raised when the lease or the person's authority has gone, so that nothing may be sent."""


class Dispatch:
    """The host services of one try, which commit the dispatch mark before anything is sent outside."""

    def __init__(
        self, db: Database, hosting: Hosting, attempt: ClaimedAttempt, contract: Contract, account: OpenAccount
    ) -> None:
        self._db, self._attempt = db, attempt
        self._is_marked = False
        self._is_unwatched = recovery.is_unwatched(contract.action)
        before_write = self._mark if contract.is_outside else None
        self.services = hosting.services(contract.plugin, before_write, account, attempt.person_id)

    def begin(self) -> None:
        """Commit the mark now if the host cannot see the action's writes. Otherwise its first write does that."""
        if self._is_unwatched:
            self._mark()

    def is_dispatched_after(self, error: Exception) -> bool:
        """Return whether this try, which raised this error, or any before it may have had an effect."""
        # A program that was started counts as a write that got a response, whatever its status.
        effects = self.services.http.writes + [0 for _ in range(self.services.programs.started)]
        return recovery.is_dispatched_after(
            error,
            effects,
            was_dispatched=self._attempt.dispatched_at is not None,
            ran_unwatched=self._is_unwatched and self._is_marked,
        )

    @property
    def last_status(self) -> int | None:
        """The HTTP status of this try's last write, if it made one and got a response."""
        return next(reversed(self.services.http.writes), None)

    def _mark(self) -> None:
        if not mark_dispatched(self._db, self._attempt):
            raise NotDispatched
        self._is_marked = True
