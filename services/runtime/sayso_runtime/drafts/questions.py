"""Asks the person for what a draft still lacks."""

import datetime
from dataclasses import replace

from sayso.actions import Preview
from sayso.calls import Question
from sayso.fields import show_day
from sayso_runtime.drafts.closing import DISCARD, gist
from sayso_runtime.drafts.reasons import with_reason
from sayso_runtime.turns.events import Asked, PersonSaid, SaysoSaid
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_runtime.turns.turn import Draft
from sayso_shared.chat.messages import Message
from sayso_shared.chat.replies import Choice
from sayso_shared.plugin_host.registry import Contract

DAYS = [Choice("Today", "day", "today"), Choice("Tomorrow", "day", "tomorrow"), Choice("Next Monday", "day", "monday")]


def ask_for_field(outcome: TurnOutcome, draft: Draft, contract: Contract, question: Question, lead: str) -> Draft:
    """Show a plugin's question, after the words in `lead`. Return the draft, which now awaits that field."""
    choices = [Choice(label, "value", value) for label, value in question.choices.items()]
    if not choices and _is_day(contract, question.field):
        choices = DAYS
    names = contract.action.schema["properties"]
    known = {name: question.known[name] for name in names if name in question.known}
    draft = replace(draft, fields=known, awaiting=question.field)
    has_subject = next(iter(names)) in known
    message = Message(text=f"{lead} {question.text}".strip(), quote=gist(draft) if has_subject else "")
    outcome.remember(Asked(question.field, question.text), draft.id)
    return replace(draft, shown=outcome.show_buttons(message, [*choices, DISCARD], draft.id))


def explain(question: Question, outcome: TurnOutcome, draft: Draft, contract: Contract, timezone: str) -> Question:
    """Return the question with why it is asked of this draft."""
    said = next((event.body for event in reversed(outcome.events) if isinstance(event.body, PersonSaid)), None)
    is_day, again = _is_day(contract, question.field), question.field == draft.awaiting
    return with_reason(question, said, timezone, is_day=is_day, again=again)


def ask_date_only(outcome: TurnOutcome, draft: Draft, contract: Contract, preview: Preview) -> Draft:
    """Ask whether to leave out a time that the action cannot hold. Return the draft, with those buttons."""
    days = " and ".join(
        show_day(datetime.date.fromisoformat(value)) for name, value in draft.fields.items() if _is_day(contract, name)
    )
    text = f"A {preview.title.lower()} holds a date only, not a time. Go on with {days}?"
    message = Message(text=text, fields=[("Left out", draft.clock_time or "")])
    choices = [Choice("Continue with date only", "date_only"), DISCARD]
    outcome.remember(SaysoSaid(text), draft.id)
    return replace(draft, shown=outcome.show_buttons(message, choices, draft.id))


def _is_day(contract: Contract, field: str) -> bool:
    return bool(contract.action.schema["properties"][field].get("format") == "date")
