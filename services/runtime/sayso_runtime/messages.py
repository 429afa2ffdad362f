"""Around the model's two calls: which messages a turn takes, what needs no model, and what a failure becomes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter

from sayso_runtime.drafts.plugin_caller import TodosOnDemand
from sayso_runtime.model.context.building import ContextBuilder
from sayso_runtime.model.context.summary import fold
from sayso_runtime.model.load_receipts import StoredLoads
from sayso_runtime.model.provider import BUILT_IN, ModelError, Provider, Said
from sayso_runtime.model.turn import ModelTurn, Waits
from sayso_runtime.turns.lookups import Stale, find_replied_draft
from sayso_runtime.turns.outcome import NewEvent, TurnOutcome
from sayso_runtime.turns.turn import Draft, Input, Turn
from sayso_shared.chat.inputs import Text
from sayso_shared.chat.messages import Message
from sayso_shared.chat.replies import Choice
from sayso_shared.db.database import Database, DatabaseUnavailable
from sayso_shared.logs import log
from sayso_shared.plugin_host.hosting import Hosting

if TYPE_CHECKING:
    from sayso_runtime.interpreter.turn import InterpreterTurn

# A turn that a crash cut short is run once more.
MOST_TRIES = 2
FAILURES = {
    "model_timeout": "The model took too long, so I have not acted on that.",
    "model_rate_limited": "The model is over its limit just now, so I have not acted on that.",
    "model_unavailable": "I cannot reach the model just now, so I have not acted on that.",
    "model_invalid_output": "The model's answer made no sense to me, so I have not acted on that.",
    "model_policy_rejected": "The model declined that message, so I have not acted on it.",
    "model_config_error": "The model is not set up correctly, which an admin needs to fix.",
    "turn_failed": "Something went wrong on my side, so I have not acted on that.",
}
PAUSED = "An admin has paused me. I have kept your message, and will answer it when they resume."
ASSENT = re.compile(
    r"(?i)(?:\W*\b(?:y|yes|yep|yeah|ok|okay|sure|please|approved?|confirm(?:ed)?|do it|go ahead|looks good|it)\b){1,4}"
    r"\W*|\s*👍\W*"
)


@dataclass(frozen=True)
class Kept:
    """Messages that wait behind a button: Try again, or Use this text."""

    messages: list[Input]
    unapplied_at: int
    unapplied_before: int

    def unapplied_after(self, turn: Turn) -> int:
        """Once they are dealt with, they no longer hold back older previews."""
        return self.unapplied_before if self.unapplied_at == turn.unapplied else turn.unapplied


read_kept = TypeAdapter(Kept).validate_python


def wait_for(switch: str, turn: Turn, answered: int, kept: Kept, calls: Sequence[dict[str, Any]] = ()) -> TurnOutcome:
    """The messages wait behind a button, which resuming presses. Meanwhile the chat's commands and buttons work."""
    outcome = replace(TurnOutcome.of(turn, answered), calls=list(calls), unapplied=answered)
    outcome.offer(Message(text=PAUSED), [Choice("Try again", "say", kept)])
    outcome.replies.presentations[0] = replace(outcome.replies.presentations[0], waits_for=switch)
    return outcome


class Conversing:
    def __init__(self, db: Database, hosting: Hosting, provider: Provider) -> None:
        self._db = db
        self._context = ContextBuilder()
        turn_with = partial(
            ModelTurn, StoredLoads(db), partial(TodosOnDemand, db.begin), hosting, context=self._context
        )
        self._model_turn: ModelTurn | InterpreterTurn
        if provider.name == BUILT_IN:
            from sayso_runtime.interpreter import turn as interpreter_turn  # Its rules take time and memory to load.

            self._model_turn = interpreter_turn.InterpreterTurn(db, hosting, turn_with)
        else:
            self._model_turn = turn_with(provider)

    def leading_messages(self, turn: Turn) -> list[Input]:
        """The messages at the head of the chat's inputs, as far as one request holds them. The rest wait a turn."""
        taken: list[Input] = []
        room, reply_to = self._context.limits.events, None
        for input in turn.inputs:
            # A reply is about its own draft, so it does not share a turn with what is about something else.
            if not isinstance(input.body, Text) or (taken and input.body.reply_to != reply_to):
                break
            reply_to = input.body.reply_to
            room -= self._context.count(input.body.text + "\n")
            if room < 0 and taken:
                break
            taken.append(input)
        return taken

    def answer(self, turn: Turn, answered: int, messages: list[Input], kept: Kept | None = None) -> TurnOutcome:
        """Raises Stale."""
        texts = [(input.body, turn.local(input.sent_at)) for input in messages if isinstance(input.body, Text)]
        said = [Said(body.text, at.date(), body.excerpt, at.time(), body.reply_to) for body, at in texts]
        unapplied = kept.unapplied_after(turn) if kept else turn.unapplied
        outcome = self._begin(turn, answered, said)
        outcome.unapplied = unapplied
        if pointer := _point_to_button(turn, said):
            outcome.tell(pointer, turn.drafts[0].id)
            return outcome
        code = "turn_failed"
        try:
            if turn.tries <= MOST_TRIES:
                self._model_turn.answer(turn, outcome, said, self._drafts(turn, said[0].reply_to))
                return outcome
        except Stale:
            return replace(TurnOutcome.of(turn, turn.answered), calls=outcome.calls)
        except Waits as switch:
            return wait_for(str(switch), turn, answered, Kept(messages, answered, unapplied), outcome.calls)
        except ModelError as error:
            code = error.code
        except DatabaseUnavailable:
            raise
        except Exception as error:
            log.warning("turn_raised", chat=turn.id, error=error)
        log.warning("turn_failed", chat=turn.id, code=code)
        for receipt in outcome.calls[-1:]:
            receipt["failure"] = code
        failed = replace(self._begin(turn, answered, said), calls=outcome.calls, unapplied=answered)
        failed.offer(Message(text=FAILURES[code]), [Choice("Try again", "say", Kept(messages, answered, unapplied))])
        failed.note("[That message could not be handled.]")
        return failed

    @staticmethod
    def _begin(turn: Turn, answered: int, said: Sequence[Said]) -> TurnOutcome:
        outcome = TurnOutcome.of(turn, answered)
        outcome.from_model = True
        outcome.events += [NewEvent("user", message.text, message.excerpt, message.day) for message in said]
        if checkpoint := fold(turn):
            outcome.summaries.append(checkpoint)
        return outcome

    def _drafts(self, turn: Turn, reply_to: str | None) -> list[Draft]:
        """The open drafts. One whose message the person replied to comes first, as if they had asked for changes."""
        replied = find_replied_draft(self._db, turn, reply_to) if reply_to else None
        if replied is None or replied.state == "abandoned":
            return turn.drafts
        return [replace(replied, awaiting="changes"), *(draft for draft in turn.drafts if draft.id != replied.id)]


def _point_to_button(turn: Turn, said: Sequence[Said]) -> str | None:
    """A typed yes never approves. It goes to the model only if it may be answering something else."""
    draft = turn.drafts[0] if turn.drafts else None
    if not (
        draft and draft.shown and not draft.awaiting and all(ASSENT.fullmatch(s.text) and not s.excerpt for s in said)
    ):
        return None
    if turn.events and turn.events[-1].draft_id != draft.id and "approve" not in said[-1].text.lower():
        return None
    button = "Approve under the preview" if draft.shown.proposal_id else "Continue with date only"
    return f"To go ahead, tap {button}. I only act on the button, never on a typed yes."
