"""Takes a turn of text messages: it puts them to the model, and keeps them behind a button if that cannot be done."""

import datetime
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from sayso_runtime.drafts.errands import take_go_on
from sayso_runtime.drafts.plugin_caller import TodosOnDemand
from sayso_runtime.model.context.building import ContextBuilder
from sayso_runtime.model.context.ranking import rank_todos
from sayso_runtime.model.load_receipts import LoadsInMemory, StoredLoads
from sayso_runtime.model.mistakes import Mistaken
from sayso_runtime.model.provider import ModelError, Said
from sayso_runtime.model.teammates import StoredRoster
from sayso_runtime.model.turn import ModelTurn
from sayso_runtime.providers import ChosenProvider
from sayso_runtime.turns.daily_limit import keep_until_reset
from sayso_runtime.turns.events import PersonSaid, TurnFailed
from sayso_runtime.turns.kept import Kept, keep_until_resumed
from sayso_runtime.turns.lookups import find_replied_draft, find_replied_sight, find_replied_todos
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_runtime.turns.stops import Failed, Overtaken, Paused, Stop
from sayso_runtime.turns.turn import AWAITING_CHANGES, Draft, Input, Turn
from sayso_runtime.typed_yes import answer_typed_yes
from sayso_shared.admin.token_use import is_at_limit
from sayso_shared.chat.errands import Errand
from sayso_shared.chat.inputs import Text
from sayso_shared.chat.messages import Message
from sayso_shared.db.database import Database, DatabaseUnavailable
from sayso_shared.logs import log
from sayso_shared.plugin_host.hosting import Hosting

# A turn that a crash cut short is run once more.
MOST_TRIES = 2
# The interpreter costs no model call, so its errands go on after a read without waiting for a tap.
# These two limits keep such a turn well within its lease.
MOST_STEPS_AT_ONCE = 5
GOING_ON_SECONDS = 10
FILE_LEFT_OUT = "I can't read that file, so I left it out and went by its caption."


class MessageReader:
    """The reader of text messages, which has a model or the interpreter work out what they ask for."""

    def __init__(self, db: Database, hosting: Hosting, chosen: ChosenProvider, daily_limit: int) -> None:
        self._db = db
        self._hosting = hosting
        self._chosen = chosen
        self._daily_limit = daily_limit if chosen.has_model else 0
        self._context = ContextBuilder(chosen.limits)
        self._loads = StoredLoads(db)
        # A model can guess at the name of somebody who has only just joined. The interpreter needs a fresh roster.
        self._roster = StoredRoster(db) if chosen.has_model else StoredRoster(db, kept_seconds=0)

    def take_leading(self, turn: Turn) -> list[Input]:
        """Return as many of the chat's first messages as one request holds. The rest wait for the next turn."""
        taken: list[Input] = []
        room, reply_to = self._context.limits.events, None
        for input in turn.inputs:
            # A reply is about its own draft, so it does not share a turn with a message about something else.
            if not isinstance(input.body, Text) or (taken and input.body.reply_to != reply_to):
                break
            reply_to = input.body.reply_to
            room -= self._context.count(input.body.text + "\n")
            if room < 0 and taken:
                break
            taken.append(input)
        return taken

    def understand(self, turn: Turn, answered: int, messages: list[Input], kept: Kept | None = None) -> TurnOutcome:
        """Return the outcome of these messages. `kept` is given when they come back from behind a button."""
        texts = [(input.body, input.sent_at) for input in messages if isinstance(input.body, Text)]
        said = _as_said(turn, texts)
        if kept:
            said = [replace(each, meaning=kept.meaning) for each in said]
        outcome = _begin_outcome(turn, answered, said)
        if any(body.is_caption for body, _ in texts):
            outcome.show(FILE_LEFT_OUT)
        outcome.unapplied = kept.unapplied_after(turn) if kept else turn.unapplied
        for_later = Kept(messages, answered, outcome.unapplied, said[-1].meaning)
        if answer_typed_yes(self._db, turn, said, outcome):
            return outcome
        if self.is_at_limit(turn):
            return keep_until_reset(turn, for_later)
        match self._try_model_turn(turn, outcome, said, Errand(texts, turn.conversation_id), for_later):
            case Failed() as failed:
                # Of the unfinished outcome, only the context receipts are kept.
                outcome = replace(_begin_outcome(turn, answered, said), calls=outcome.calls, unapplied=answered)
                failed.report(outcome)
                outcome.show_buttons(Message(text=failed.text), [for_later.button()])
                outcome.remember(failed.event)
            case Overtaken():
                return replace(TurnOutcome.of(turn, turn.answered), calls=outcome.calls)
            case Paused(switch):
                return replace(keep_until_resumed(switch, turn, for_later), calls=outcome.calls)
        return outcome

    def go_on(self, turn: Turn, outcome: TurnOutcome, errand: Errand) -> Stop | None:
        """Put an errand's messages to the model again, and add its next step to the outcome."""
        return self._try_model_turn(turn, outcome, _as_said(turn, errand.messages), errand)

    def is_at_limit(self, turn: Turn) -> bool:
        return is_at_limit(turn.tokens_today, self._daily_limit)

    def _try_model_turn(
        self, turn: Turn, outcome: TurnOutcome, said: Sequence[Said], errand: Errand, kept: Kept | None = None
    ) -> Stop | None:
        if turn.tries > MOST_TRIES:
            return Failed("turn_failed")
        try:
            return self._run_model_turn(turn, outcome, said, errand, kept)
        except Mistaken as error:
            return Failed(error.code, TurnFailed(error.mistake, error.plugin))
        except ModelError as error:
            return Failed(error.code)
        except DatabaseUnavailable:
            raise
        except Exception as error:
            log.warning("turn_raised", chat=turn.id, error=error)
            return Failed("turn_failed")

    def _run_model_turn(
        self, turn: Turn, outcome: TurnOutcome, said: Sequence[Said], errand: Errand, kept: Kept | None
    ) -> Paused | Overtaken | None:
        if about := self._list_replied_todos(turn, said[0].reply_to):
            said = [replace(message, about=about) for message in said]
        # Neither a reply about saved todos nor an errand's later step may revise or discard a draft.
        drafts = [] if about or errand.steps else self._list_drafts(turn, said[0].reply_to)
        provider = self._chosen.provider
        if brief := self._chosen.brief:
            provider, drafts = brief(self._db, turn, said, drafts)
        todos, rank = TodosOnDemand(self._db.begin, turn.person_id), partial(rank_todos, self._db, turn.person_id)
        replied = find_replied_sight(self._db, turn, said[0].reply_to) if said[0].reply_to else None
        if replied and said[0].quote:
            replied = replace(replied, lines=[said[0].quote])
        if summary := self._context.fold(turn):
            outcome.summaries.append(summary)
        step = ModelTurn(
            turn,
            outcome,
            said,
            drafts,
            provider,
            self._hosting,
            self._context,
            self._loads,
            todos,
            rank,
            replied,
            errand,
            kept,
        )
        if not turn.authority.is_alone:
            step.teammates = self._roster.find("\n".join(message.text for message in said), turn.person_id)
        return step.run() if self._chosen.has_model else _run_past_reads(step)

    def _list_replied_todos(self, turn: Turn, reply_to: str | None) -> list[int]:
        """Return the numbers of the todos that a reply is about. Only `agenda` can do anything with them."""
        if not reply_to or "agenda" not in self._hosting.registry.catalog(turn.authority):
            return []
        return find_replied_todos(self._db, turn, reply_to)

    def _list_drafts(self, turn: Turn, reply_to: str | None) -> Sequence[Draft]:
        """Return the open drafts. One that the person replied to comes first, as if they had asked for changes."""
        replied = find_replied_draft(self._db, turn, reply_to) if reply_to else None
        if replied is None or replied.state in ("abandoned", "answered"):
            return turn.drafts
        return [
            replace(replied, awaiting=AWAITING_CHANGES),
            *(draft for draft in turn.drafts if draft.id != replied.id),
        ]


def _run_past_reads(step: ModelTurn) -> Paused | Overtaken | None:
    """Take this step, and the errand's next ones for as long as each is a read."""
    deadline, stopped = time.monotonic() + GOING_ON_SECONDS, step.run()
    for _ in range(MOST_STEPS_AT_ONCE - 1):
        if stopped or time.monotonic() > deadline or not (rest := take_go_on(step.outcome)):
            break
        # A turn stores one load receipt, and its outcome stands or falls with that of the first step.
        said, loads = _as_said(step.turn, rest.messages), LoadsInMemory(step.turn.authority)
        stopped = replace(step, said=said, drafts=[], loads=loads, replied=None, errand=rest, kept=None).run()
    return stopped


def _as_said(turn: Turn, texts: Sequence[tuple[Text, datetime.datetime]]) -> list[Said]:
    local = [(body, turn.local(at)) for body, at in texts]
    return [
        Said(body.text, at.date(), body.excerpt, at.time(), body.reply_to, body.sender, quote=body.quote)
        for body, at in local
    ]


def _begin_outcome(turn: Turn, answered: int, said: Sequence[Said]) -> TurnOutcome:
    """Return an outcome that so far only adds the person's messages to the conversation."""
    outcome = TurnOutcome.of(turn, answered)
    outcome.from_model = True
    for message in said:
        outcome.remember(PersonSaid(message.text, message.day, message.excerpt, message.sender))
    return outcome
