"""Reads a message as what a draft still lacks, or as a correction to an edit of a saved todo."""

import re
from dataclasses import replace

from sayso_runtime.interpreter.background import Background
from sayso_runtime.interpreter.corrections import NO_REPEAT, correct, without_markers
from sayso_runtime.interpreter.descriptions import as_description
from sayso_runtime.interpreter.drafts import as_wish
from sayso_runtime.interpreter.naming import names, read_reference
from sayso_runtime.interpreter.sentences import Sentence, read_bare_hour, read_bare_schedule
from sayso_runtime.interpreter.small_talk import refusal
from sayso_runtime.interpreter.wishes import EditWish, Removed, Schedule, TodoWish, Wish
from sayso_runtime.interpreter.words import fold, starts_with_errand
from sayso_runtime.model.provider import OpenDraft
from sayso_runtime.turns.turn import AWAITING_CHANGES

_LONGEST_REFERENCE = 200
_OTHER_ONE = re.compile(r"(?:not [^,]{1,60}(?:,| but) )?(?:it'?s )?(?P<todo>.+?)(?:,? not .+)?")


def fill_awaited(draft: OpenDraft, text: str, sentence: Sentence, background: Background) -> Wish | None:
    """Return the draft with the answer filled in, or None if the text is something else."""
    wish, awaiting = as_wish(draft), draft.awaiting
    if isinstance(wish, TodoWish):
        return _filled(wish, awaiting, text, sentence, background)
    if awaiting == "todo":
        words, _ = without_markers(text)
        is_new_request = sentence.schedule and starts_with_errand(sentence.words)
        if sentence.requested or is_new_request or refusal(sentence) or len(words) > _LONGEST_REFERENCE:
            return None
        return replace(wish, reference=read_reference(words).words)
    if wish.verb == "change" and (change := _filled(wish.change, awaiting, text, sentence, background)):
        return replace(wish, change=change)
    return None


def correct_edit(
    edit: EditWish, text: str, background: Background, saved: Wish | None, *, invited: bool
) -> Wish | None:
    """Return the edit as corrected, or None if the text is no correction.

    `saved` is the text as read on its own. Where that has "it" for the todo, it means this edit's todo.
    """
    words, is_firm = without_markers(text)
    if isinstance(saved, EditWish) and saved.reference in (None, edit.reference, (edit.reference or "").lstrip("#")):
        change = edit.change.updated(saved.change.schedule, saved.change.description)
        if not (saved.verb == "change" and edit.change.schedule and correct(change, text, background, invited=False)):
            return replace(edit, verb=saved.verb, change=change if saved.verb == "change" else TodoWish())
    elif isinstance(saved, EditWish) and not is_about(saved, TodoWish(edit.change.description), background):
        return replace(saved, revises=edit.revises) if is_firm and saved.verb == edit.verb else None
    elif saved and not isinstance(saved, EditWish):
        return None
    found = _OTHER_ONE.fullmatch(fold(words))
    reference = read_reference(words[slice(*found.span("todo"))] if found else words)
    is_meant = is_firm or invited or words.startswith("#") or not edit.reference
    is_hour = edit.change.schedule.time and (reference.words or "").isdecimal() and edit.reference
    if reference.words and reference.is_todo and is_meant and not (saved or is_hour):
        return replace(edit, reference=reference.words)
    ends_repeat = edit.change.schedule.repeat and fold(words).startswith(("until ", "till "))
    if edit.verb == "change" and not ends_repeat and (schedule := read_bare_schedule(words, background)):
        return replace(edit, change=edit.change.updated(schedule))
    renames = bool(edit.change.description)
    corrected = correct(edit.change, text, background, invited=invited and renames)
    # After "done with the dentist", "no, call the plumber" names another todo and no new description.
    rewords = correct(edit.change, words, background, invited=False) or renames
    if isinstance(corrected, TodoWish) and (rewords or corrected.description == edit.change.description):
        return replace(edit, verb="change", change=corrected)
    if reference.words and (is_firm or invited) and len(words) <= _LONGEST_REFERENCE and not rewords:
        return replace(edit, reference=reference.words)
    return None if isinstance(corrected, TodoWish) else corrected


def is_about(edit: EditWish, todo: TodoWish, background: Background) -> bool:
    """Return whether the edit points at the todo, or names some of its words or its day or time."""
    if not edit.reference or read_bare_schedule(edit.reference, background):
        return True
    if edit.reference.isdecimal() and edit.change.schedule:  # Todo 3, even if this one is to buy 3 apples.
        return False
    return names(edit.reference, todo.description)


def _filled(
    todo: TodoWish, awaiting: str | None, text: str, sentence: Sentence, background: Background
) -> TodoWish | None:
    background = background.near(todo.schedule.time)
    schedule = read_bare_hour(text, background) if awaiting == "time" or (todo.schedule.time and not awaiting) else None
    is_day_number = text.isdecimal() and awaiting in ("date", AWAITING_CHANGES)
    schedule = schedule or read_bare_schedule(f"on the {text}th" if is_day_number else text, background)
    if schedule and (awaiting or not sentence.requested):
        return todo.updated(schedule)
    if awaiting == "repeat" and NO_REPEAT.fullmatch(fold(without_markers(text)[0])):
        return todo.updated(Schedule(repeat=Removed.NONE))
    if (
        awaiting == "description"
        and not refusal(sentence)
        and (description := as_description(sentence.words.removeprefix("to ")))
    ):
        is_new_request = sentence.schedule and (sentence.requested or todo.schedule)
        return None if is_new_request else todo.updated(sentence.schedule, description)
    return None
