"""The runtime worker. It claims a chat's turn, routes it to an outcome, stores that, and wakes the notifier."""

import contextlib
from collections.abc import Iterator, Sequence
from functools import partial

import gevent
from sqlalchemy import Connection

from sayso_runtime import retention
from sayso_runtime.agents import claiming
from sayso_runtime.commands.links import Addresses
from sayso_runtime.media.reading import MediaReader
from sayso_runtime.providers import ChosenProvider, choose_provider
from sayso_runtime.requests import telling
from sayso_runtime.routing import Router
from sayso_runtime.timers import rewinding, ticking
from sayso_runtime.turns.claiming import claim_turns
from sayso_runtime.turns.lease import LeaseLost
from sayso_runtime.turns.outcome import Finished, TurnOutcome, finish_turns
from sayso_runtime.turns.turn import Turn
from sayso_shared.admin.shown_states import show_state
from sayso_shared.bootstrap import Bootstrap
from sayso_shared.db.batching import LARGEST_BATCH, Batcher
from sayso_shared.logs import correlation_id, trace
from sayso_shared.settings.groups import TelegramSettings, load
from sayso_shared.settings.model_groups import MediaSettings
from sayso_shared.telegram.client import Telegram, TelegramError, typing_action
from sayso_shared.workers.celery_tasks import Result
from sayso_shared.workers.loops import keep_running
from sayso_shared.workers.worker import LEASE_SECONDS, Worker

# How many turns that need no model a worker runs at once.
QUICK_TURNS = 20
# Telegram shows "typing" for five seconds. The ingress starts it.
TYPING_SECONDS = 4.5
# How long an MCP server may take to start and to answer a read, after both model calls.
READ_SECONDS = 55


class Runtime(Worker[Turn]):
    """The worker that takes turns. Those that need the model have a limit of their own."""

    kind = "runtime"
    table = "chats"
    job_name = "turn"

    def __init__(
        self, boot: Bootstrap, settings: MediaSettings, chosen: ChosenProvider, telegram: Telegram | None
    ) -> None:
        super().__init__(boot.db, boot.doorbells)
        if not chosen.has_model:
            self.known_as.append("interpreter")
        self._lacks_encoder = chosen.lacks_encoder
        read_seconds = READ_SECONDS if boot.settings.installed_plugins else 0
        self.lease_seconds = max(LEASE_SECONDS, 2 * settings.model_timeout + 20 + read_seconds)
        self._model_turns = settings.model_concurrency
        self._telegram = telegram
        self.registry = boot.registry()
        self.hosting = boot.hosting(self.registry, {})
        addresses = Addresses(boot.settings.web_address, boot.settings.ingress_address)
        media = MediaReader(settings, telegram)
        self._router = Router(self.db, self.hosting, chosen, media, addresses, boot.settings.user_tokens_per_day)
        self._finish_turn = Batcher(self._finish_turns, key=lambda outcome: outcome.chat_id)

    def claim(self) -> Sequence[Turn]:
        model_room, quick_room = self._room()
        turns = claim_turns(self.db, self.id, min(model_room, LARGEST_BATCH), quick_room, self.lease_seconds)
        if turns:
            self.registry.paused = turns[0].paused
        if len(turns) >= LARGEST_BATCH:
            self.wake()
        return turns

    def sweep(self, session: Connection) -> float:
        show_state(session, "no_encoder" if self._lacks_encoder() else None)
        return super().sweep(session)

    def is_full(self) -> bool:
        return 0 in self._room()

    def perform(self, job: Turn) -> Result:
        """Route the turn to its outcome, and store that."""
        try:
            with self._typing(job):
                outcome = self._router.route(job)
        except LeaseLost:
            return Result("lease_lost", failed=True)
        outcome.count_calls()
        finished = self._finish_turn.until_stored(outcome)
        if finished.is_due:
            self.wake()
        if outcome.failure:
            return Result(outcome.failure, failed=True)
        return Result("answered" if finished.stored and outcome.answered > job.answered else "overtaken")

    def correlation_id(self, job: Turn) -> str:
        return correlation_id(job.id, job.answered + 1)

    def _room(self) -> tuple[int, int]:
        """Return how many more turns this worker can take, with the model and without it."""
        slow = sum(turn.needs_model for turn in self.running.values())
        return self._model_turns - slow, QUICK_TURNS - (len(self.running) - slow)

    def _finish_turns(self, outcomes: Sequence[TurnOutcome]) -> list[Finished]:
        finished = finish_turns(self.db, outcomes)
        self.doorbells.send("notifier")
        stored = (outcome for outcome, result in zip(outcomes, finished, strict=True) if result.stored)
        trace("answered", ((o.chat_id, n) for o in stored for n in range(o.first, o.answered + 1)))
        return finished

    @contextlib.contextmanager
    def _typing(self, turn: Turn) -> Iterator[None]:
        """Keep Telegram showing "typing" for as long as the turn takes."""

        def show(telegram: Telegram, address: str) -> None:
            with contextlib.suppress(TelegramError):
                telegram.call("sendChatAction", typing_action(address, turn.thread_id))

        timer = gevent.get_hub().loop.timer(TYPING_SECONDS, TYPING_SECONDS)
        if self._telegram and turn.address and turn.authority.channel == "telegram_private":
            timer.start(gevent.spawn, show, self._telegram, turn.address)
        with contextlib.closing(timer):
            yield


def main(boot: Bootstrap) -> None:
    telegram = load(TelegramSettings)
    delete_old = partial(retention.run_forever, boot.retention_db, boot.settings.home)
    keep_running("retention", delete_old, pause=retention.EVERY_SECONDS)
    settings = load(MediaSettings)
    runtime = Runtime(
        boot, settings, choose_provider(settings), Telegram(telegram) if telegram.telegram_token else None
    )
    keep_running("timers", partial(ticking.run_forever, boot.db, runtime.hosting, boot.doorbells))
    keep_running("rewinding", partial(rewinding.run_forever, boot.db))
    request_changed = boot.changes.watch("sayso_requests")
    keep_running("requests", partial(telling.run_forever, boot.db, runtime.registry, boot.doorbells, request_changed))
    submitted = boot.changes.watch("sayso_submissions")
    keep_running("submissions", partial(claiming.run_forever, boot.db, runtime.hosting, boot.doorbells, submitted))
    runtime.run()
