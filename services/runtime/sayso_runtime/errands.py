"""Takes the turn that goes on with an errand, after an approved step has its result or the person taps Go on."""

from dataclasses import replace

from sayso_runtime.drafts.closing import discard
from sayso_runtime.messages import MessageReader
from sayso_runtime.turns.daily_limit import LIMIT_MET, word_reset
from sayso_runtime.turns.events import SaysoSaid
from sayso_runtime.turns.kept import offer_until_resumed
from sayso_runtime.turns.lookups import find_draft, find_errand, has_written_since
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_runtime.turns.stops import Failed, Overtaken, Paused
from sayso_runtime.turns.turn import Input, Turn
from sayso_shared.chat.errands import NOT_GONE_ON, Errand
from sayso_shared.chat.inputs import Tap
from sayso_shared.db.database import Database

WRITTEN_SINCE = "You have written since, so tell me if you still want it."


def go_on(db: Database, reader: MessageReader, turn: Turn, input: Input, tap: Tap) -> TurnOutcome:
    """Return the outcome of the errand's next step. That corrects no draft, so a failure holds back no preview."""
    outcome, errand = TurnOutcome.of(turn, input.revision), find_errand(db, tap.value)
    if errand is None:
        outcome.show(NOT_GONE_ON)
    elif _is_canceled(db, turn, input, errand):
        outcome.show(replace(errand.left_undone(), note=WRITTEN_SINCE))
        outcome.remember(SaysoSaid(NOT_GONE_ON))
    else:
        outcome = _take_next_step(reader, turn, input, errand)
        if outcome.answered < input.revision:  # It was overtaken, so the next turn will find it canceled.
            return outcome
        if tap.draft_id and (draft := find_draft(db, turn, tap.draft_id)) and draft.is_open:
            discard(outcome, replace(draft, onward=None))  # The errand has gone on without it.
    outcome.replies.edit(tap.message_id, None)
    return outcome


def _is_canceled(db: Database, turn: Turn, input: Input, errand: Errand) -> bool:
    is_elsewhere = turn.conversation_id != errand.conversation_id
    return is_elsewhere or has_written_since(db, turn, errand.since or input.revision)


def _take_next_step(reader: MessageReader, turn: Turn, input: Input, errand: Errand) -> TurnOutcome:
    outcome = TurnOutcome.of(turn, input.revision)
    if reader.is_at_limit(turn):
        # The wait can be hours, and the person is told to use commands meanwhile, so writing does not cancel it.
        again = replace(errand, since=None).button("Try again")
        outcome.show_buttons(replace(errand.left_undone(), text=LIMIT_MET.format(when=word_reset(turn))), [again])
        return outcome
    again = replace(errand, since=input.revision).button("Try again")
    # If the step stops short, `tried` is dropped. The two share one list of context receipts, so that those are kept.
    tried = replace(TurnOutcome.of(turn, input.revision), from_model=True, calls=outcome.calls)
    match reader.go_on(turn, tried, errand):
        case Overtaken():
            outcome.answered = turn.answered
        case Paused(switch):
            offer_until_resumed(switch, outcome, again)
        case Failed() as failed:
            failed.report(outcome)
            if failed.event.mistake:
                outcome.remember(failed.event)
            outcome.show_buttons(replace(errand.left_undone(), text=failed.text, note=NOT_GONE_ON), [again])
        case None:
            return tried
    return outcome
