"""Says why Sayso asks a question, where the plugin has given no reason of its own."""

import datetime
import re
from dataclasses import replace

from sayso.calls import Question
from sayso.paths import field_schema, read_path
from sayso.repeats import MONTHS
from sayso_runtime.turns.events import PersonSaid
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_runtime.turns.turn import Draft
from sayso_shared.chat.previews import parts
from sayso_shared.plugin_host.contracts import Contract

_MONTH = "(0?[1-9]|1[0-2])"
# Both numbers could be a month, so either could be the day.
TWO_WAY_DATE = re.compile(rf"(?<![\w/.]){_MONTH}/{_MONTH}(?:/(20[0-9]{{2}}|[0-9]{{2}}))?(?![\w/])")
PERIOD = re.compile(r"\b(?:this|next|the) (?:weekend|week|month|year)\b", re.IGNORECASE)


def explain(question: Question, outcome: TurnOutcome, draft: Draft, contract: Contract, timezone: str) -> Question:
    """Return the question with why it is asked.

    One that is asked again spells out what it needs, since merely repeating it would not say what was wrong.
    """
    said = next((event.body for event in reversed(outcome.events) if isinstance(event.body, PersonSaid)), None)
    asks_for_day = is_day(contract, question.field)
    if asks_for_day and said and not question.has_reason and (explained := _explain_day(question, said)):
        return explained
    name = path.field if (path := read_path(question.field)) else question.field
    if asks_for_day:
        reason, hint = "I found no exact day for it.", "I need one exact day, such as Friday or 12 March."
    elif name == "time":
        reason, hint = "I found no exact time for it.", f"I need one time in {timezone}, such as 9am."
    elif name == "description":
        reason, hint = "I could not tell what it is about.", ""
    else:
        return question
    if question.field == draft.awaiting and hint:
        return replace(question, text=f"{question.text} {hint}")
    return question if question.has_reason else replace(question, text=f"{reason} {question.text}")


def is_day(contract: Contract, field: str) -> bool:
    return (field_schema(contract.action.schema, field) or {}).get("format") == "date"


def _explain_day(question: Question, said: PersonSaid) -> Question | None:
    """Return the question with the words that name no single day, or None if the message has none."""
    used = " ".join(parts(question.known)).lower()  # Such as the 3/4 of "buy a 3/4 inch pipe".
    for date in TWO_WAY_DATE.finditer(said.text):
        first, second = int(date[1]), int(date[2])
        if said.day and first != second and date[0] not in used:
            days = [_day(day, month, date[3], said.day) for day, month in [(first, second), (second, first)]]
            choices = {f"{day.day} {MONTHS[day.month - 1]}": day.isoformat() for day in days}
            reason = f"{date[0]} can be read two ways: {' or '.join(choices)}."
            return replace(question, text=f"{reason} {question.text}", choices=choices)
    if (period := PERIOD.search(said.text)) and period[0].lower() not in used:
        return replace(question, text=f"{period[0].capitalize()} is more than one day. {question.text}")
    return None


def _day(day: int, month: int, year: str | None, today: datetime.date) -> datetime.date:
    """Return the day in this year of the 2000s or, with no year, the next time that it comes."""
    if year:
        return datetime.date(2000 + int(year[-2:]), month, day)
    has_passed = (month, day) < (today.month, today.day)
    return datetime.date(today.year + 1 if has_passed else today.year, month, day)
