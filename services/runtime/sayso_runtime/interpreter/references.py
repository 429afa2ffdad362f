"""Works out what a message refers to: one of several todos, the one just approved or rung, or a forwarded text."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from sayso.search import plain
from sayso.todos import Todo as SavedTodo
from sayso_runtime.interpreter import replies
from sayso_runtime.interpreter.background import Background
from sayso_runtime.interpreter.corrections import correct, without_markers
from sayso_runtime.interpreter.dates.words import CARDINAL, ORDINAL, number
from sayso_runtime.interpreter.descriptions import as_description
from sayso_runtime.interpreter.edits import read_edit
from sayso_runtime.interpreter.exchanges import Exchange, just_asked
from sayso_runtime.interpreter.listings import read_listing
from sayso_runtime.interpreter.sentences import Sentence, read_bare_schedule, read_sentence
from sayso_runtime.interpreter.several import read_todos
from sayso_runtime.interpreter.wishes import EditWish, Schedule, TodoWish, Wish
from sayso_runtime.interpreter.words import fold

_EXCERPT_WIDTH = 200
_SNOOZE_FOR = re.compile(r"^snooze(?: it| that)?(?: for)?(?: another)? ")
_POSITION = re.compile(
    rf"(?:(?:do|start with|take) )?(?:the |number |#)?(?P<position>{ORDINAL}|{CARDINAL}|last|latter|former)"
    r"(?: one| todo| task)?(?: first| next| now| too)?"
)
_NAMED_ONE = re.compile(r"the .{1,40} one")
_POINTING_WORDS = frozenset(re.findall(r"\w+", "the one first about with start do to a my let s lets"))


def pick_todo(text: str, earlier: Sequence[Exchange], background: Background) -> Wish | None:
    """Read the answer to "Which comes first?". It may also come later, for the todos that were left."""
    asked = [exchange for exchange in reversed(earlier) if exchange.has_reply(replies.WHICH_FIRST)]
    if not asked:
        return None
    is_answer = just_asked(replies.WHICH_FIRST, earlier)
    # The question is repeated after an answer that picked nothing, so the list may be further back.
    lists = (_todos_in(exchange, background) for exchange in asked[:3])
    todos = next((todos for todos in lists if len(todos) > 1), None)
    if not todos:
        return None
    words = fold(text).strip(" .!")
    goes_on, words = words.startswith("now the "), words.removeprefix("now ")
    answer = Sentence(words, Schedule(), False) if _POSITION.fullmatch(words) else read_sentence(text, background)
    words = fold(answer.words)
    if (position := _POSITION.fullmatch(words)) and (is_answer or goes_on or words.endswith(" one")):
        chosen = _at_position(todos, position["position"])
    elif is_answer and not words:  # "Tomorrow".
        chosen = [todo for todo in todos if todo.schedule.date == answer.schedule.date] or todos
    elif is_answer or _NAMED_ONE.fullmatch(words):
        chosen = _with_words(todos, words)
    else:
        return None
    if len(chosen) == 1:
        return TodoWish(chosen[0].description, chosen[0].schedule | answer.schedule)
    points = (
        chosen or position or _NAMED_ONE.fullmatch(words) or words in ("both", "all", "all of them", "both of them")
    )
    return replies.WHICH_FIRST if is_answer and points else None


def _at_position(todos: Sequence[Sentence], position: str) -> Sequence[Sentence]:
    named = {"former": 1, "last": len(todos), "latter": len(todos)}
    place = named.get(position) or number(position)
    return todos[place - 1 : place]


def _with_words(todos: Sequence[Sentence], words: str) -> Sequence[Sentence]:
    wanted = set(re.findall(r"\w+", plain(words))) - _POINTING_WORDS
    return [todo for todo in todos if wanted and wanted <= set(re.findall(r"\w+", plain(todo.words)))]


def _todos_in(exchange: Exchange, background: Background) -> list[Sentence]:
    """Return the todos that the person named in an exchange. Their "tomorrow" counts from the day of that exchange."""
    day = exchange.messages[0].day or background.today
    return read_todos(exchange.words, replace(background, now=datetime.combine(day, background.now.time())))


def just_approved(earlier: Sequence[Exchange], background: Background) -> str | None:
    """Return words that find the todo which the last exchange saved or changed, if it names one for certain."""
    for exchange in reversed(earlier):
        if exchange.draft_state != "submitted" or exchange.excerpt:
            break
        text = exchange.words
        if isinstance(edit := read_edit(text, background), EditWish):
            return None if edit.change.description else edit.reference
        words, is_firm = without_markers(text)
        if read_bare_schedule(words, background):
            continue
        sentence, *others = read_todos(text, background)
        is_request = sentence.requested or sentence.schedule
        is_correction = is_firm or correct(TodoWish(), text, background, invited=False)
        return sentence.description if is_request and not (others or is_correction) else None
    return None


def read_how_often(text: str, earlier: Sequence[Exchange], background: Background) -> TodoWish | None:
    """Read the answer to "How often, and at what time?", which left no draft behind."""
    if not just_asked(replies.WHICH_REPEATS, earlier):
        return None
    asked, schedule = _todos_in(earlier[-1], background)[0], read_bare_schedule(f"every {text}", background)
    schedule = schedule if schedule and isinstance(schedule.repeat, str) else read_bare_schedule(text, background)
    return TodoWish(asked.description, asked.schedule | schedule) if schedule else None


def read_about_ring(text: str, rung: SavedTodo, background: Background, *, has_drafts: bool) -> Wish | None:
    """Read "done" or "in an hour" as being about the reminder that has rung."""
    if read_listing(text, background.today):  # "What is due this week?" would also read as "it is due this week".
        return None
    edit = read_edit(text, background)
    if not isinstance(edit, EditWish):
        schedule = read_bare_schedule(_SNOOZE_FOR.sub("in ", fold(text)), background)
        edit = EditWish("change", change=TodoWish(schedule=schedule)) if schedule else None
        if edit and rung.repeat and not has_drafts:  # They mean this ring, and a change would move them all.
            return replies.HOW_TO_SNOOZE
    if not edit or edit.reference or (has_drafts and edit.verb != "complete"):
        return None
    return replace(edit, reference=f"#{rung.number}")


def earlier_excerpt(earlier: Sequence[Exchange]) -> str:
    """Return the forwarded text that Sayso has just asked about, or else an empty text."""
    return earlier[-1].excerpt if just_asked(replies.WHAT_ABOUT_EXCERPT, earlier) else ""


def describe_with(excerpt: str, description: str | None) -> str | None:
    """Fill in what "this" stands for. The excerpt is only copied, so it can neither command nor set a date."""
    if description and not fold(description).endswith((" this", " that", " it")):
        return description
    short = textwrap.shorten(excerpt[: 2 * _EXCERPT_WIDTH], _EXCERPT_WIDTH, placeholder="…")
    if short == "…":  # One long word, or a script without spaces.
        short = excerpt.strip()[: _EXCERPT_WIDTH - 1] + "…"
    return f"{description}: {short}" if description else as_description(short)
