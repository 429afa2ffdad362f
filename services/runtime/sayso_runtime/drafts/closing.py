"""Takes back what a draft last showed, when it is replaced, sent back for changes, canceled or discarded."""

from dataclasses import replace

from sayso.text import shorten
from sayso_runtime.turns.events import SOMEBODY_ELSE, Canceled, SaysoSaid
from sayso_runtime.turns.outcome import ClosedState, Closing, TurnOutcome
from sayso_runtime.turns.turn import AWAITING_CHANGES, Draft
from sayso_shared.chat.messages import Message
from sayso_shared.chat.previews import parts
from sayso_shared.chat.replies import Choice

LONGEST_GIST = 200
DISCARD = Choice("Discard draft", "discard")
DISCARDED = "Draft discarded."


def withdraw(outcome: TurnOutcome, draft: Draft, state: ClosedState, why: str) -> Draft:
    """Revoke the draft's buttons, and have its preview say why. Return the draft, for the caller to store."""
    if (shown := draft.shown) is None:
        return draft
    outcome.closings.append(Closing(shown.presentation_id, shown.proposal_id, state))
    closed = Message(text=why, quote=gist(draft), kind="closed")
    outcome.replies.edit(shown.message_id, closed if shown.proposal_id else None, draft.source)
    return replace(draft, shown=None)


def request_changes(outcome: TurnOutcome, draft: Draft) -> None:
    draft = withdraw(outcome, draft, "superseded", "Withdrawn for changes.")
    outcome.drafts.append(replace(draft, awaiting=AWAITING_CHANGES))
    outcome.show_and_remember("What should I change?", draft.id)


def cancel(outcome: TurnOutcome, draft: Draft) -> None:
    """Cancel the draft's proposal, and keep the draft."""
    draft = withdraw(outcome, draft, "canceled", "Canceled. Nothing was saved. Reply to this to change the draft.")
    outcome.drafts.append(replace(draft, awaiting=None))
    outcome.remember(Canceled(draft.name), draft.id)


def discard(outcome: TurnOutcome, draft: Draft) -> None:
    """Cancel the draft's proposal, and abandon the draft."""
    draft = withdraw(outcome, draft, "canceled", "Discarded. Nothing was saved.")
    outcome.drafts.append(replace(draft, state="abandoned", awaiting=None))
    if draft.has_foreign_text:  # Its preview stays in the model's context, so that context still holds foreign text.
        outcome.remember(SaysoSaid(DISCARDED, (SOMEBODY_ELSE,)), draft.id)


def discard_aloud(outcome: TurnOutcome, draft: Draft) -> None:
    """Discard the draft and say which it was, since words and commands, unlike a button, do not show that."""
    discard(outcome, draft)
    outcome.show(Message(text=DISCARDED, quote=gist(draft)))


def gist(draft: Draft) -> str:
    """Return enough of a draft for the person to tell which one is meant."""
    if draft.shown and draft.shown.about:
        return draft.shown.about
    values = [value for value in draft.fields.values() if value is not None]
    return shorten(next(filter(None, parts(values)), ""), LONGEST_GIST)
