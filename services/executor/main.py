"""The executor worker: claim an attempt, carry it out, commit its end, ring the notifier."""

from collections.abc import Sequence

import gevent

from services.executor.attempts import Attempt, Ending, Verdict, claim_attempts, finish_attempts
from services.executor.endings import failed_safe
from services.executor.executing import execute
from shared.batching import Batcher
from shared.logs import log
from shared.registry import load_registry
from shared.wiring import Wiring, wire
from shared.worker import Worker

CAPACITY = 100
EFFECT_SECONDS = 20


class Executor(Worker[Attempt]):
    kind = "executor"
    table = "attempts"

    def __init__(self, wiring: Wiring) -> None:
        super().__init__(wiring.db, wiring.doorbells)
        self._registry = load_registry(wiring.settings)
        self._finish_attempt = Batcher(self._finish_attempts, key=lambda ending: ending.id)

    def claim(self) -> Sequence[Attempt]:
        return claim_attempts(self.db, self.id, CAPACITY - len(self.running), self.lease_seconds)

    def is_full(self) -> bool:
        return len(self.running) >= CAPACITY

    def perform(self, job: Attempt) -> None:
        with gevent.Timeout(EFFECT_SECONDS):
            ending = execute(self._registry, job)
        verdict = self._finish_attempt.until_stored(ending)
        if verdict in ("not_allowed", "collision", "conflict"):
            ending = failed_safe(job, verdict)
            verdict = self._finish_attempt.until_stored(ending)
        if ending.state != "succeeded" or verdict != "finished":
            log.warning("attempt_failed", attempt=job.id, code=ending.receipt.get("code"), verdict=verdict)

    def _finish_attempts(self, endings: Sequence[Ending]) -> list[Verdict]:
        verdicts = finish_attempts(self.db, endings)
        self.doorbells.ring("notifier")
        return verdicts


def main() -> None:
    Executor(wire("executor")).run()
