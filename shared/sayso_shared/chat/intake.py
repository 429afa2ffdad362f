"""The way in, for every channel: a person's input is stored, or their tap is taken."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal
from uuid import UUID

from sayso_shared.chat.inputs import Body
from sayso_shared.chat.replies import read_button_data
from sayso_shared.db.batching import Batcher
from sayso_shared.db.database import Database, IntakePaused, Row, load_sql
from sayso_shared.ids import new_id
from sayso_shared.logs import trace
from sayso_shared.plugin_host.registry import Registry
from sayso_shared.workers.doorbells import Doorbells, WorkerKind

ACCEPT_INPUTS = load_sql(__file__, "accept_inputs")
TAKE_TAPS = load_sql(__file__, "take_taps")
CLEAR_COPIES = load_sql(__file__, "clear_copies")

ChannelName = Literal["telegram_private", "web"]
InputVerdict = Literal["accepted", "repeated", "limited", "stranger"]
AttemptState = Literal["queued", "executing", "succeeded", "failed_safe", "outcome_unknown", "manually_resolved"]
# A tap is "passed" when it becomes an input for the runtime. A repeated Approve is judged by the state of its attempt.
TapVerdict = (
    Literal["approved", "passed", "busy", "repeated", "closed", "forbidden", "too_late", "ended", "unknown"]
    | Literal["accepted"]  # The same as "approved", by a button that says Accept.
    | Literal["referred", "seconded", "awaited", "no_approver", "too_many_requests"]  # Under an approval rule.
    | AttemptState
)

TOO_FAST = "That is more messages than I take in a minute, so I skipped the latest. Wait a minute and send it again."
TOO_LATE = "That was already approved, and submitted work cannot be called back."
REQUEST_ENDED = "That request has already ended, so this changed nothing."
NOT_YOURS = "This button is no longer available."
# What the person is told at once, by the tap's verdict.
TOASTS: dict[TapVerdict, str] = {
    "approved": "Approved",
    "accepted": "Accepted",
    "referred": "Sent for a second approval",
    "seconded": "Approved",
    "awaited": "Already approved by you, and waiting for a second approval.",
    "no_approver": "This needs a second approval, and nobody else can give it. Nothing was saved. Ask an admin.",
    "too_many_requests": "Too many of your requests are still waiting. Withdraw one in /inbox, then tap again.",
    "passed": "",
    "busy": "One moment: I am still answering your last message. Then tap again.",
    "repeated": "Already chosen.",
    "closed": "These buttons are no longer active.",
    "forbidden": "You are no longer allowed to do this. Nothing was saved.",
    "too_late": TOO_LATE,
    "ended": REQUEST_ENDED,
    "unknown": NOT_YOURS,
    "queued": "Already approved. I am working on it.",
    "executing": "Already approved. I am working on it.",
    "succeeded": "Already done.",
    "failed_safe": "That did not work, and nothing was saved.",
    "outcome_unknown": "Already approved, but I cannot tell whether it went through.",
    "manually_resolved": "Already approved, and an admin has settled it.",
}


@dataclass(frozen=True)
class NewInput:
    """An input on its way into `accept_inputs`."""

    key: str
    """The input's identity, which is the same each time that its channel sends it."""
    channel: ChannelName
    address: str
    body: Body
    needs_model: bool
    sent_at: datetime.datetime
    thread_id: int | None


@dataclass(frozen=True)
class NewTap:
    """A press of a button on its way into `take_taps`."""

    key: str
    channel: ChannelName
    address: str
    presentation_id: UUID
    choice: int
    copy_id: str | None
    """The external id of the message that was tapped, in a channel that may show a message twice."""
    attempt_id: UUID = field(default_factory=new_id)


@dataclass(frozen=True)
class TappedCopy:
    """A tapped message that an unsure send may have shown twice. `copy_id` says which of the two was tapped."""

    chat_id: int
    message_id: UUID
    copy_id: str


class Intake:
    """The place where one channel hands in its people's inputs and taps.

    Both methods may raise DatabaseUnavailable, and both are safe to repeat with the same key.
    """

    def __init__(
        self, db: Database, doorbells: Doorbells, registry: Registry, channel: ChannelName, per_minute: int
    ) -> None:
        self._db = db
        self._doorbells = doorbells
        self._registry = registry
        self._channel = channel
        self._per_minute = per_minute
        self._accept = Batcher(self._accept_inputs, key=lambda new: new.address)
        self._take = Batcher(self._take_taps, key=lambda tap: tap.address)

    def accept(
        self, key: str, address: str, body: Body, sent_at: datetime.datetime, thread_id: int | None = None
    ) -> InputVerdict:
        """Store an input once, make its chat due, and return what became of it."""
        return self._accept(NewInput(key, self._channel, address, body, body.needs_model, sent_at, thread_id))

    def tap(self, key: str, address: str, data: str, copy_id: str | None = None) -> TapVerdict:
        """Take a press of the button that carries `data`, and return what became of it."""
        press = read_button_data(data)
        return self._take(NewTap(key, self._channel, address, *press, copy_id)) if press else "unknown"

    def _accept_inputs(self, inputs: Sequence[NewInput]) -> list[InputVerdict]:
        rows = self._db.run(ACCEPT_INPUTS, inputs=list(inputs), per_minute=self._per_minute)
        verdicts = self._hand_on(rows, {"accepted": "runtime"})
        return [verdicts.get(new.key, "stranger") for new in inputs]

    def _take_taps(self, taps: Sequence[NewTap]) -> list[TapVerdict]:
        """Return each tap's verdict. A stranger, or someone with another's button, learns nothing: it is "unknown"."""
        rows = self._db.run(TAKE_TAPS, taps=list(taps), contracts=list(self._registry.contracts))
        verdicts = self._hand_on(
            rows, {"approved": "executor", "accepted": "executor", "seconded": "executor", "passed": "runtime"}
        )
        self._clear_copies(taps, rows)
        return [verdicts.get(tap.key, "unknown") for tap in taps]

    def _clear_copies(self, taps: Sequence[NewTap], rows: list[Row]) -> None:
        """Have the notifier clear the buttons of each tapped copy that an unsure send may have left behind."""
        copy_ids = {tap.key: tap.copy_id for tap in taps}
        copies = [
            TappedCopy(row["chat_id"], row["copied"], copy_id)
            for row in rows
            if row["copied"] and (copy_id := copy_ids[row["key"]])
        ]
        if copies:
            self._db.run(CLEAR_COPIES, copies=copies)
            self._doorbells.send("notifier")

    def _hand_on(self, rows: list[Row], next_worker: dict[str, WorkerKind]) -> dict[str, Any]:
        """Wake the workers that these verdicts give work to, and return the verdicts by key."""
        if any(row["verdict"] == "paused" for row in rows):
            raise IntakePaused
        for verdict, kind in next_worker.items():
            if handed := [(row["chat_id"], row["revision"]) for row in rows if row["verdict"] == verdict]:
                self._doorbells.send(kind)
                trace(verdict, handed)
        return {row["key"]: row["verdict"] for row in rows}
