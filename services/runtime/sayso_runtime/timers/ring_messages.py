"""Makes one message of the rings that are due together, in which each has its own buttons."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID

from sayso.actions import Answer
from sayso.text import shorten
from sayso.todos import Ring, Todo
from sayso_runtime.drafts.drafting import Drafting
from sayso_shared.chat.messages import PART_SIZE
from sayso_shared.chat.replies import Choice
from sayso_shared.chat.shortcuts import Shortcuts
from sayso_shared.chat.sights import source_of
from sayso_shared.text import utf16_length

# The buttons of more rings than this would fill the screen, so those wait behind More.
PAGE = 10
# The characters that a page's values share, which leaves room in one message for their labels.
ROOM_FOR_VALUES = 2000


def say_rings(shortcuts: Shortcuts, plugin: str, rings: Sequence[tuple[Todo, Answer]], **details: Any) -> None:
    """Say what a plugin has answered to these rings as one message. `details` are as in `Replies.say`."""
    answer = rings[0][1] if len(rings) == 1 else _as_one(rings[:PAGE])
    more = None
    if rest := [todo for todo, _ in rings[PAGE:]]:
        answer = _with_rest_named(answer, rest)
        more = Choice(f"More ({len(rest)})", "rings", [plugin, [todo.number for todo in rest]])
    shortcuts.say(plugin, answer, more, about=[UUID(todo.id) for todo, _ in rings], **details)


def show_more_rings(drafting: Drafting, plugin: str, numbers: list[int]) -> None:
    """Show the rings behind a More button, without those that have been answered since."""
    contracts = [each for each in drafting.catalog.get(plugin, {}).values() if each.action.trigger == "todo_due"]
    todos = sorted(drafting.caller.todos.get_many(numbers), key=lambda todo: todo.number)
    unanswered = [todo for todo in todos if todo.rang_on and not todo.done and not todo.snoozed_until]
    answers = [
        (todo, drafting.caller.read(contract, {}, Ring(todo, is_late=False)))
        for todo in unanswered
        for contract in contracts
    ]
    if rings := [(todo, answer) for todo, answer in answers if isinstance(answer, Answer)]:
        say_rings(drafting.shortcuts, plugin, rings, source=source_of(plugin, contracts[0].action.name))
    else:
        drafting.outcome.show("None of those reminders is waiting any more.")


def _as_one(rings: Sequence[tuple[Todo, Answer]]) -> Answer:
    """Return one answer that has each of these under its todo's number."""
    is_alike = len({answer.title for _, answer in rings}) == 1
    longest = ROOM_FOR_VALUES // max(sum(len(answer.lines) for _, answer in rings), 1)
    lines, shortcuts = [], []
    for todo, answer in rings:
        name = f"#{todo.number}"
        lines.append((" ".join(filter(None, [name, "" if is_alike else answer.title, answer.text])), ""))
        lines += [(label, shorten(value, longest)) for label, value in answer.lines]
        shortcuts += [replace(each, label=f"{each.label} {name}") for each in answer.shortcuts]
    return Answer(rings[0][1].title if is_alike else "Reminders", lines, shortcuts=shortcuts)


def _with_rest_named(answer: Answer, rest: Sequence[Todo]) -> Answer:
    """Return the answer with a line for as many of these further reminders as its message has room for."""
    lines = [*answer.lines, (f"And {len(rest)} more", "")]
    room = PART_SIZE - sum(map(_size, lines))
    for todo in rest:
        line = f"#{todo.number}", shorten(todo.description, 60)
        if (room := room - _size(line)) < 0:
            break
        lines.append(line)
    return replace(answer, lines=lines)


def _size(line: tuple[str, str]) -> int:
    return utf16_length(": ".join(line) + "\n")
