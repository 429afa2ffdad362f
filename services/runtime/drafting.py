"""A draft's life: it is asked about until complete, then previewed, and each change closes what was shown before."""

import datetime
from dataclasses import dataclass, replace
from typing import Any

from sayso.actions import Action, Person, Preview
from sayso.calls import Question, call, validate
from sayso.digests import canonical, digest, hash_text
from sayso.fields import show_day
from services.runtime.outcome import ClosedState, Closing, NewProposal, Outcome
from services.runtime.turn import Draft, Turn
from shared.ids import new_id
from shared.messages import Choice, Message, shorten
from shared.payloads import Payload
from shared.registry import Contract

PROPOSAL_LIFE = datetime.timedelta(minutes=30)
DISCARD = Choice("Discard draft", "discard")
DAYS = [Choice("Today", "day", "today"), Choice("Tomorrow", "day", "tomorrow"), Choice("Next Monday", "day", "monday")]


@dataclass(frozen=True)
class Drafting:
    turn: Turn
    outcome: Outcome
    today: datetime.date
    """The person's day when they sent what is being answered."""

    def advance(self, draft: Draft, contract: Contract, lead: str = "") -> None:
        """Ask the next question or show the preview, after the words in `lead`. Raises InvalidInput."""
        person = Person(self.turn.timezone, self.today)
        checked = validate(contract.action_class, contract.action, draft.fields, person)
        draft = self.withdraw(draft, "superseded", "Replaced by a newer version.")
        draft = replace(draft, revision=draft.revision + 1, state="collecting", awaiting=None)
        if isinstance(checked, Question):
            draft = self._ask(replace(draft, fields=checked.known, awaiting=checked.field), contract, checked, lead)
        else:
            draft = replace(draft, fields=checked.model_dump(mode="json", exclude_none=True))
            preview = _complete(call(checked, contract.action, "preview", {"Person": person}), draft.fields)
            if draft.clock_time and contract.action.date_only:
                draft = self._ask_date_only(draft, checked, preview)
            else:
                draft = self._propose(draft, contract, preview, lead)
        self.outcome.drafts.append(draft)

    def withdraw(self, draft: Draft, state: ClosedState, why: str) -> Draft:
        """Revoke the draft's buttons. If they were a preview's, it now says why. The caller stores the draft."""
        if (shown := draft.shown) is None:
            return draft
        self.outcome.closings.append(Closing(shown.presentation_id, shown.proposal_id, state))
        closed = Message(text=why, quote=gist(draft), kind="closed")
        self.outcome.edit(shown.message_id, closed if shown.proposal_id else None)
        return replace(draft, shown=None)

    def request_changes(self, draft: Draft) -> None:
        draft = self.withdraw(draft, "superseded", "Withdrawn for changes.")
        self.outcome.drafts.append(replace(draft, awaiting="changes"))
        self.outcome.say("What should I change?")
        self.outcome.note("What should I change?", draft.id)

    def cancel(self, draft: Draft) -> None:
        draft = self.withdraw(draft, "canceled", "Canceled. Nothing was saved. Reply to this to change the draft.")
        self.outcome.drafts.append(replace(draft, awaiting=None))
        self.outcome.note(f"[The person canceled {draft.name}. Its draft is kept.]", draft.id)

    def discard(self, draft: Draft) -> None:
        draft = self.withdraw(draft, "canceled", "Discarded. Nothing was saved.")
        self.outcome.drafts.append(replace(draft, state="abandoned", awaiting=None))

    def _ask(self, draft: Draft, contract: Contract, question: Question, lead: str) -> Draft:
        is_day = contract.action.schema["properties"][question.field].get("format") == "date"
        message = Message(text=f"{lead} {question.text}".strip(), quote=gist(draft))
        self.outcome.note(question.text, draft.id)
        return replace(draft, shown=self.outcome.offer(message, [*DAYS, DISCARD] if is_day else [DISCARD], draft.id))

    def _ask_date_only(self, draft: Draft, action: Action, preview: Preview) -> Draft:
        days = " and ".join(show_day(value) for _, value in action if isinstance(value, datetime.date))
        text = f"A {preview.title.lower()} holds a date only, not a time. Go on with {days}?"
        message = Message(text=text, fields=[("Left out", draft.clock_time or "")])
        choices = [Choice("Continue with date only", "date_only"), DISCARD]
        self.outcome.note(text, draft.id)
        return replace(draft, shown=self.outcome.offer(message, choices, draft.id))

    def _propose(self, draft: Draft, contract: Contract, preview: Preview, lead: str) -> Draft:
        turn, id, expires_at = self.turn, new_id(), self.turn.now + PROPOSAL_LIFE
        payload = Payload(
            terms=contract.terms,
            content=draft.fields,
            person_id=turn.person_id,
            timezone=turn.timezone,
            asked_on=self.today.isoformat(),
            conversation_id=str(turn.conversation_id),
            draft_revision=draft.revision,
            expires_at=expires_at.isoformat(),
        ).text()
        lines = list(preview.lines.items())
        proposal = NewProposal(
            id=id,
            draft_id=draft.id,
            version=draft.version + 1,
            payload=payload,
            payload_hash=hash_text(payload),
            preview_hash=digest([preview.title, lines]),
            contract_digest=contract.digest,
            permission=contract.action.permission,
            roles=contract.roles,
            expires_at=expires_at,
        )
        choices = [
            Choice(f"Approve {preview.title.lower()}", "approve"),
            Choice("Request changes", "changes"),
            Choice("Cancel proposal", "cancel"),
            DISCARD,
        ]
        if lead:
            self.outcome.say(lead)
        self.outcome.proposals.append(proposal)
        self.outcome.note(f"[Showed a preview of {draft.name}.]", draft.id)
        shown = self.outcome.offer(Message(preview.title, fields=lines, kind="preview"), choices, draft.id, id)
        return replace(draft, state="ready", version=proposal.version, clock_time=None, shown=shown)


def gist(draft: Draft) -> str:
    """Enough of a draft for the person to tell which one is meant."""
    values = (shorten(part, 120) for value in draft.fields.values() for part in _parts(value))
    return shorten(" · ".join(values), 400)


def _complete(preview: Preview, fields: dict[str, Any]) -> Preview:
    """A plugin cannot hide an input: whatever its preview leaves out gets a line."""
    lines = dict(preview.lines)
    for name, value in fields.items():
        if not all(any(part in line for line in preview.lines.values()) for part in _parts(value)):
            label = name.replace("_", " ").capitalize()
            lines[f"{label} (exact)" if label in lines else label] = (
                value if isinstance(value, str) else canonical(value)
            )
    return Preview(preview.title, lines)


def _parts(value: Any) -> list[str]:
    if isinstance(value, dict | list):
        return [part for item in (value.values() if isinstance(value, dict) else value) for part in _parts(item)]
    return [value if isinstance(value, str) else canonical(value)]
