"""Takes agents' submissions as they come, and checks each in a greenlet of its own."""

from uuid import UUID

import gevent
from gevent.event import Event

from sayso_runtime.agents.checking import Submission, check
from sayso_runtime.agents.storing import store
from sayso_shared.agents.submissions import Rejected
from sayso_shared.db.database import Database, DatabaseUnavailable, load_sql
from sayso_shared.logs import log
from sayso_shared.plugin_host.hosting import Hosting
from sayso_shared.workers.doorbells import Doorbells
from sayso_shared.workers.worker import SWEEP_SECONDS

CLAIM_SUBMISSIONS = load_sql(__file__, "claim_submissions")
# This is more submissions than one agent may have waiting, so that its slow reads leave room for the others.
AT_ONCE = 50
LEASE_SECONDS = 5
FAILED = Rejected("internal", "That failed on Sayso's side, and nothing was done. An admin can look at its log.")


def run_forever(db: Database, hosting: Hosting, doorbells: Doorbells, submitted: Event) -> None:
    """Claim what is due whenever an agent has submitted something, and at least once a second."""
    running: set[UUID] = set()

    def run(submission: Submission) -> None:
        try:
            _settle(db, hosting, doorbells, submission)
        except DatabaseUnavailable:
            pass  # It is claimed again once its lease has run out.
        finally:
            if len(running) == AT_ONCE:  # There is room again for one that had to wait.
                submitted.set()
            running.remove(submission.id)

    while True:
        submitted.clear()
        ids, room = "{" + ",".join(map(str, running)) + "}", AT_ONCE - len(running)
        for row in db.run(CLAIM_SUBMISSIONS, running=ids, room=room, lease_seconds=LEASE_SECONDS):
            running.add(row["id"])
            gevent.spawn(run, Submission(**row))
        submitted.wait(SWEEP_SECONDS)


def _settle(db: Database, hosting: Hosting, doorbells: Doorbells, submission: Submission) -> None:
    try:
        if store(db, hosting.registry, submission, check(db, hosting, submission)):
            doorbells.send("notifier")
    except DatabaseUnavailable:
        raise
    except Exception as error:  # Another try would fail alike.
        log.error("submission_failed", submission=submission.id, error=error)
        store(db, hosting.registry, submission, FAILED)
