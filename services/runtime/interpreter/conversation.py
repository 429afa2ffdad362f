"""Works out what the person wants from their unanswered messages, the open drafts and what came before."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from services.runtime.interpreter import replies
from services.runtime.interpreter.corrections import correct, needs_a_draft, read_bare_date
from services.runtime.interpreter.references import describe_with, earlier_excerpt, pick_todo
from services.runtime.interpreter.sentences import Sentence, read_todos, starts_another
from services.runtime.interpreter.small_talk import is_remark, refusal, stock_reply
from services.runtime.interpreter.wishes import Reply, Todo, Wish
from services.runtime.interpreter.words import starts_with_errand
from services.runtime.provider import OpenDraft, Said


def understand(said: Sequence[Said], drafts: Sequence[OpenDraft], earlier: Sequence[str]) -> Wish:
    excerpt = next((message.excerpt for message in reversed(said) if message.excerpt.strip()), "")
    asked_about = earlier_excerpt(earlier)
    wish: Wish | None = None
    for message in said:
        text = message.text.strip()
        if not text or wish == replies.WHICH_FIRST:
            continue
        if stock := stock_reply(text):
            if not isinstance(wish, Todo) or stock == replies.HOW_TO_DROP:
                wish = _in_context(stock, drafts)
        elif isinstance(wish, Todo):
            wish = _continue(wish, text, message.day)
        else:
            # After "What should I do with that?", a bare date is for the forwarded text and not for a draft.
            wish = pick_todo(text, earlier, message.day) or _begin(
                text, message.day, () if asked_about else drafts, has_excerpt=bool(excerpt)
            )
    if wish is None:
        return replies.WHAT_ABOUT_EXCERPT if excerpt else replies.NOT_UNDERSTOOD
    if isinstance(wish, Reply):
        return wish
    if wish.revises:
        return _changes_only(wish, next(draft for draft in drafts if draft.name == wish.revises))
    if excerpt or asked_about:
        return replace(wish, description=describe_with(excerpt or asked_about, wish.description))
    return wish


def _begin(text: str, today: date, drafts: Sequence[OpenDraft], *, has_excerpt: bool) -> Wish:
    """Read the first message that says something."""
    sentence, *others = read_todos(text, today)
    latest = drafts[0] if drafts else None
    asking = next((draft for draft in drafts if draft.awaiting), None)
    refused = refusal(sentence)

    if latest:
        target = asking if asking and asking.awaiting == "changes" else latest
        invited = target.awaiting == "changes" and not refused and not others
        if correction := correct(_as_todo(target), text, today, invited=invited):
            return correction
    if others:
        return replies.WHICH_FIRST
    if latest and not (has_excerpt and (sentence.requested or not asking)):
        answer = text if not (text.isdecimal() and asking) else f"on the {text}th"
        if (when := read_bare_date(answer, today)) and (asking or not sentence.requested):
            return replace(_as_todo(asking or latest), date=when)
    if refused:
        return refused
    if not latest and not sentence.requested and needs_a_draft(text):
        return replies.NOTHING_TO_CHANGE
    if latest and latest.awaiting == "description" and sentence.description:
        is_new_request = sentence.date and (sentence.requested or latest.fields.get("date"))
        if not is_new_request:
            return Todo(sentence.description, sentence.date, latest.name)
    if latest and sentence.timed and not sentence.description and not sentence.requested:
        return _as_todo(latest)  # The core explains that a todo holds no time.
    if is_remark(sentence, looks_ahead=isinstance(sentence.date, date) and sentence.date > today):
        return _still_waiting(drafts) or replies.CHAT
    if sentence.requested or sentence.date or sentence.timed or _is_errand(sentence):
        return Todo(sentence.description, sentence.date)
    return _still_waiting(drafts) or replies.NOT_UNDERSTOOD


def _continue(todo: Todo, text: str, today: date) -> Wish:
    """Read a further message of a burst, as the rest of the todo, a correction or another todo."""
    if correction := correct(todo, text, today, invited=False):
        return correction
    if when := read_bare_date(text, today):
        return replace(todo, date=when)
    sentence, *others = read_todos(text.removeprefix("to "), today)
    if others:
        return replies.WHICH_FIRST
    if not sentence.description or refusal(sentence):
        return todo
    if not todo.description:
        return replace(todo, description=sentence.description, date=sentence.date or todo.date)
    joins_on = text.startswith(("and ", "to "))
    if starts_another(todo, sentence) and (sentence.date or sentence.requested or not joins_on):
        return replies.WHICH_FIRST
    if is_remark(sentence, looks_ahead=False):
        return todo
    joint = f"{text.split()[0]} " if joins_on else ""
    return replace(todo, description=f"{todo.description} {joint}{sentence.words}", date=sentence.date or todo.date)


def _is_errand(sentence: Sentence) -> bool:
    """A text in another script cannot be judged, so it is taken for a todo and the core asks for its date."""
    letters = [character for character in sentence.words[:100] if character.isalpha()]
    return starts_with_errand(sentence.words) or sum(letter.isascii() for letter in letters) < len(letters) / 2


def _in_context(stock: Reply, drafts: Sequence[OpenDraft]) -> Reply:
    if not drafts:
        without_draft = {
            replies.HOW_TO_DROP: replies.NOTHING_TO_DROP,
            replies.USE_THE_BUTTON: replies.NOTED,
            replies.WHAT_CHANGE: replies.NOTED,
        }
        return without_draft.get(stock, stock)
    if stock in (replies.USE_THE_BUTTON, replies.NOTED):
        return _still_waiting(drafts) or replies.USE_THE_BUTTON
    return stock


def _still_waiting(drafts: Sequence[OpenDraft]) -> Reply | None:
    questions = {"date": replies.WHICH_DATE, "description": replies.WHICH_DESCRIPTION, "changes": replies.WHAT_CHANGE}
    return questions.get(drafts[0].awaiting or "") if drafts else None


def _as_todo(draft: OpenDraft) -> Todo:
    day = None
    with contextlib.suppress(ValueError):  # A draft may hold a date that was refused, or none.
        day = date.fromisoformat(str(draft.fields.get("date")))
    return Todo(draft.fields.get("description"), day, draft.name)


def _changes_only(todo: Todo, draft: OpenDraft) -> Todo:
    """Leave out what stays the same, unless it is the date that Sayso has just asked for."""
    before = _as_todo(draft)
    return replace(
        todo,
        description=None if todo.description == before.description else todo.description,
        date=None if todo.date == before.date and draft.awaiting != "date" else todo.date,
    )
