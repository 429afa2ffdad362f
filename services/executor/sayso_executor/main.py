"""The executor worker: it claims an attempt, carries it out, stores its ending and wakes the notifier."""

from collections.abc import Mapping, Sequence

import gevent

from sayso_executor.account_writes import finish_with_account_writes
from sayso_executor.approved import read_approved
from sayso_executor.attempts import ClaimedAttempt, Ending, State, Verdict, claim_attempts, finish_attempts
from sayso_executor.endings import refused
from sayso_executor.install_hooks import run_install_hooks
from sayso_executor.steps import AttemptSteps
from sayso_shared.bootstrap import Bootstrap
from sayso_shared.db.batching import Batcher
from sayso_shared.logs import correlation_id, log, trace
from sayso_shared.plugin_host.built_in_settings import load_all_secrets
from sayso_shared.workers.celery_tasks import Result
from sayso_shared.workers.worker import Worker

INSIDE_AT_ONCE, OUTSIDE_AT_ONCE = 100, 50


class Executor(Worker[ClaimedAttempt]):
    """The worker that carries out attempts. Those that act outside Sayso have a limit of their own."""

    kind = "executor"
    table = "attempts"
    job_name = "attempt"

    def __init__(self, boot: Bootstrap, secrets: Mapping[str, dict[str, str]]) -> None:
        super().__init__(boot.db, boot.doorbells)
        self._hosting = boot.hosting(boot.registry(lambda: run_install_hooks(self._hosting, self.id)), secrets)
        self._steps = AttemptSteps(self.db, self._hosting)
        self._finish_attempt = Batcher(self._finish_attempts, key=lambda ending: ending.id)
        self._finish_account_attempt = Batcher(self._finish_account_attempts, key=lambda ending: ending.id)

    def claim(self) -> Sequence[ClaimedAttempt]:
        attempts = claim_attempts(self.db, self.id, *self._room(), self.lease_seconds)
        if attempts:
            self._hosting.registry.paused = attempts[0].paused
        return attempts

    def is_full(self) -> bool:
        return 0 in self._room()

    def perform(self, job: ClaimedAttempt) -> Result:
        """Take the attempt to its ending and store that. If Postgres refuses its writes, fail it safely instead."""
        ending = self._steps.decide_ending(job)
        verdict = (self._finish_account_attempt if ending.account_writes else self._finish_attempt).until_stored(ending)
        if verdict not in ("finished", "lease_lost"):
            ending = refused(job, ending, verdict)
            verdict = self._finish_attempt.until_stored(ending)
        if ending.state != "succeeded" or verdict != "finished":
            log.warning(
                "attempt_not_done", state=ending.state, attempt=job.id, code=ending.receipt.get("code"), verdict=verdict
            )
        if verdict == "finished" and ending.state != job.state:
            self._tell_observers(job, ending.state)
        return result_of(job.state, ending, verdict)

    def correlation_id(self, job: ClaimedAttempt) -> str:
        return correlation_id(job.chat_id, job.revision)

    def _tell_observers(self, attempt: ClaimedAttempt, state: str) -> None:
        registry = self._hosting.registry
        if registry.hooks("observe") and (approved := read_approved(registry, attempt)):
            # Observers run apart from the job, so that a slow one takes no room from todos.
            gevent.spawn(self._hosting.observe, approved.context.person, approved.event(state), attempt.person_id)

    def _room(self) -> tuple[int, int]:
        """Return how many more attempts this worker can take: inside Sayso, and outside it."""
        outside = sum(attempt.is_outside for attempt in self.running.values())
        return INSIDE_AT_ONCE - (len(self.running) - outside), OUTSIDE_AT_ONCE - outside

    def _finish_attempts(self, endings: Sequence[Ending]) -> list[Verdict]:
        verdicts = finish_attempts(self.db, endings)
        self._announce(endings)
        return verdicts

    def _finish_account_attempts(self, endings: Sequence[Ending]) -> list[Verdict]:
        verdicts = finish_with_account_writes(self.db, endings)
        self._announce(endings)
        return verdicts

    def _announce(self, endings: Sequence[Ending]) -> None:
        """Wake the workers for which these stored endings have left something to do."""
        self.doorbells.send("notifier")
        if any(ending.instead for ending in endings):
            self.doorbells.send("runtime")
        trace("executed", ((ending.chat_id, ending.revision) for ending in endings))


def result_of(before: State, ending: Ending, verdict: Verdict) -> Result:
    """Return what Flower shows of a job, given the state in which its attempt was claimed."""
    if verdict != "finished":
        return Result(verdict, failed=True)
    if ending.state == "succeeded":
        return Result("succeeded")
    if ending.state == before:
        return Result("still_unknown" if before == "outcome_unknown" else "will_retry", failed=True)
    return Result(f"{ending.state}:{ending.receipt['code']}", failed=True)


def main(boot: Bootstrap) -> None:
    Executor(boot, load_all_secrets()).run()
