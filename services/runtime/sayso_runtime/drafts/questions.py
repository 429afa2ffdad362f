"""Asks the person for what a draft still lacks."""

import datetime
from dataclasses import replace
from typing import Any

from sayso.actions import Preview
from sayso.calls import Fields, Question
from sayso.fields import show_day
from sayso.paths import ItemPath, items_at, read_path
from sayso.text import shorten
from sayso.todos import NO_DATE
from sayso_runtime.drafts.batches import find_batch, subject_of
from sayso_runtime.drafts.closing import DISCARD, LONGEST_GIST, gist
from sayso_runtime.drafts.explanations import is_day
from sayso_runtime.turns.events import Asked, SaysoSaid
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_runtime.turns.turn import Draft
from sayso_shared.chat.messages import Message
from sayso_shared.chat.replies import Choice
from sayso_shared.plugin_host.contracts import Catalog, Contract
from sayso_shared.text import storable

DAYS = [Choice("Today", "day", "today"), Choice("Tomorrow", "day", "tomorrow"), Choice("Next Monday", "day", "monday")]


def ask_for_field(
    outcome: TurnOutcome, draft: Draft, contract: Contract, question: Question, lead: str, catalog: Catalog
) -> Draft:
    """Show a plugin's question, after the words in `lead`. Return the draft, which now awaits that field."""
    names = contract.action.schema["properties"]
    known = {name: _without_unstorable(question.known[name]) for name in names if name in question.known}
    draft = replace(draft, fields=known, awaiting=question.field)
    choices = [Choice(label, "value", value) for label, value in question.choices.items()]
    if is_day(contract, question.field):
        choices = [*(choices or DAYS), *_no_date(draft, contract, question.field, catalog)]
    if path := read_path(question.field):
        which, quote = _name_items(known, path, contract)
    else:
        which = ""
        quote = gist(draft) if next(iter(names)) in known else ""
    message = Message(text=" ".join(filter(None, [lead, which, question.text])), quote=quote)
    outcome.remember(Asked(question.field, f"{which} {question.text}".strip()), draft.id)
    return replace(draft, shown=outcome.show_buttons(message, [*choices, DISCARD], draft.id, draft.source))


def _without_unstorable(value: Any) -> Any:
    """Return the value with "?" for each text that Postgres cannot hold. A batch asks for such a value later."""
    if isinstance(value, dict):
        return {name: _without_unstorable(each) for name, each in value.items()}
    if isinstance(value, list):
        return [_without_unstorable(each) for each in value]
    return "?" if isinstance(value, str) and storable(value) != value else value


def _no_date(draft: Draft, contract: Contract, field: str, catalog: Catalog) -> list[Choice]:
    """Return the No date button, if the person may have a todo with no day and that would drop no time."""
    if path := read_path(field):  # A day that was left out is asked for only where the item needs one.
        is_optional = all(item.get(path.field) is not None for item in items_at(draft.fields, path))
        return [Choice(NO_DATE, "value", None)] if is_optional else []
    can_move = contract.action.date_only and not draft.clock_time and find_batch(catalog, contract)
    return [Choice(NO_DATE, "no_date")] if can_move else []


def _name_items(fields: Fields, path: ItemPath, batch: Contract) -> tuple[str, str]:
    """Return the numbers of the items that a question is about, unless there is only one item, and their words."""
    subject, numbers = subject_of(batch), ", ".join(map(str, path.numbers))
    which = f"Item {numbers}:" if len(path.numbers) == 1 else f"Items {numbers}:"
    words = [] if path.field == subject else [str(item.get(subject, "")) for item in items_at(fields, path)]
    return which if len(fields[path.items]) > 1 else "", shorten(", ".join(words), LONGEST_GIST)


def ask_date_only(outcome: TurnOutcome, draft: Draft, contract: Contract, preview: Preview) -> Draft:
    """Ask whether to leave out a time that the action cannot hold. Return the draft, with those buttons."""
    days = " and ".join(
        show_day(datetime.date.fromisoformat(value)) for name, value in draft.fields.items() if is_day(contract, name)
    )
    text = f"A {preview.title.lower()} holds a date only, not a time. Go on with {days}?"
    message = Message(text=text, fields=[("Left out", draft.clock_time or "")])
    choices = [Choice("Continue with date only", "date_only"), DISCARD]
    outcome.remember(SaysoSaid(text), draft.id)
    return replace(draft, shown=outcome.show_buttons(message, choices, draft.id, draft.source))
