"""The lines of the agenda's previews and results."""

from collections.abc import Callable, Mapping, Sequence
from typing import Final

from sayso import Person, Preview, Receipt, Shortcut, Todo, describe_mark, shorten
from sayso_plugins.agenda.finding import MOST_TODOS
from sayso_plugins.agenda.numbers import write_numbers
from sayso_plugins.agenda.targets import Edit, Selection, Target, is_single

NONE: Final = "none"
"""The word for a value that a todo lacks, and for taking one off."""
# Among several, a todo's words and values are cut to this length.
BRIEF = 60
# A result replaces its preview's message, and this many lines fit in one.
MOST_IN_RESULT = 10
TITLES_FOR_MANY = {
    "complete": "Todos completed",
    "reopen": "Todos reopened",
    "change": "Todos changed",
    "delete": "Todos deleted",
}


def write_preview(
    title: str, person: Person, target: Target, edits: Sequence[Edit], lines: Mapping[str, str] | None = None
) -> Preview:
    """Return the preview of these edits, with further `lines` about them all."""
    if isinstance(target, Todo) or is_single(target):
        return Preview(title, _in_full(person, edits[0]) | dict(lines or {}))
    shown = {f"#{edit.before.number}": _in_brief(person, edit) for edit in edits}
    shown |= dict(lines or {}) | target.left_out
    if target.more:
        shown["Next"] = f"One preview holds up to {MOST_TODOS} todos. Its result offers the other {target.more:,}."
    return Preview(f"{title} of {_counted(len(edits))}", shown)


def write_restoring(person: Person, todos: Sequence[Todo]) -> Preview:
    """Return the preview of bringing these deleted todos back."""
    if len(todos) == 1:
        title, lines = "Restoring", _in_full(person, Edit(todos[0], None))
    else:
        title = f"Restoring of {_counted(len(todos))}"
        zone = person.timezone
        lines = {f"#{todo.number}": f"{shorten(todo.description, BRIEF)}\n{todo.when_for(zone)}" for todo in todos}
    return Preview(title, lines | {"After": "No longer deleted"})


def write_receipt(verb: str, target: Target, todos: Sequence[Todo], undo: Shortcut, lines: dict[str, str]) -> Receipt:
    """Return the receipt that offers to undo, and to go on if the target could not hold all that was asked for."""
    shortcuts = [undo]
    if isinstance(target, Selection) and target.more:
        shortcuts.append(
            Shortcut(f"Preview the next {min(target.more, MOST_TODOS)}", f"propose_{verb}", target.request)
        )
    return Receipt(lines, todos[0].id, shortcuts, TITLES_FOR_MANY[verb] if len(todos) > 1 else "")


def name_todos(todos: Sequence[Todo], about: Callable[[Todo], dict[str, str]] = lambda _: {}) -> dict[str, str]:
    """Return the lines of a result that name these todos. `about` gives further lines for each."""
    if len(todos) == 1:
        return _task(todos[0]) | about(todos[0])
    named = {}
    for todo in todos[:MOST_IN_RESULT]:
        details = ", ".join(f"{label}: {value}" for label, value in about(todo).items())
        named[f"#{todo.number}"] = f"{shorten(todo.description, BRIEF)}\n{shorten(details, BRIEF)}".strip()
    if rest := todos[MOST_IN_RESULT:]:
        named[f"And {len(rest)} more"] = shorten(write_numbers(todo.number for todo in rest), 500)
    return named


def name_as_they_stand(person: Person, todos: Sequence[Todo]) -> dict[str, str]:
    """Return the lines of a result that name these todos, and say where each now stands."""

    def about(todo: Todo) -> dict[str, str]:
        lines = {"Due": todo.when_for(person.timezone), "List": todo.list, "Status": "Done" if todo.done else None}
        return {label: value for label, value in lines.items() if value}

    return name_todos(todos, about)


def _counted(count: int) -> str:
    return "1 todo" if count == 1 else f"{count} todos"


def _task(todo: Todo) -> dict[str, str]:
    return {"Task": f"#{todo.number} {todo.description}"}


def _in_full(person: Person, edit: Edit) -> dict[str, str]:
    """Return the lines that show what becomes of a single todo."""
    before, after = edit
    lines = _task(before)
    if after and after.description != before.description:
        lines["New task"] = after.description
    lines["Due"] = before.when_for(person.timezone)
    if before.added_by:
        lines["Added by"] = before.added_by
    if after is None:
        return lines | {label: value for label, value in _details(before).items() if value}
    if after.done != before.done:
        return lines | {"Status": _status(after)}
    for label, (old, new) in _differences(person, before, after).items():
        lines |= {label: old, f"New {label.lower()}": new}
    return lines


def _in_brief(person: Person, edit: Edit) -> str:
    """Return a todo's words, and under them what becomes of it."""
    before, after = edit
    if after is None or after.done != before.done:
        changes = [f"{before.when_for(person.timezone)}, {_status(after) if after else 'to be deleted'}"]
    else:
        changes = [
            f"{old} → {new}" if label == "Due" else f"{label}: {shorten(old, BRIEF)} → {shorten(new, 2 * BRIEF)}"
            for label, (old, new) in _differences(person, before, after).items()
        ]
    added = f" (added by {before.added_by})" if before.added_by else ""
    return "\n".join([shorten(before.description, BRIEF) + added, *changes])


def _status(after: Todo) -> str:
    return "Todo → Done" if after.done else "Done → Todo"


def _details(todo: Todo) -> dict[str, str | None]:
    return {"List": todo.list, "Note": todo.note, "Important": "Yes" if todo.important else None}


def show_value(value: str | None) -> str:
    """Return a value as a change shows it. Quotes tell the text "none" from having none."""
    return f"“{value}”" if value == NONE else value or NONE


def _differences(person: Person, before: Todo, after: Todo) -> dict[str, tuple[str, str]]:
    """Return the old and the new value of all that differs, by label."""
    old = {"Due": before.when_for(person.timezone)} | _details(before)
    new = {"Due": after.when_for(person.timezone)} | _details(after)
    changed = {label: (show_value(old[label]), show_value(new[label])) for label in old if old[label] != new[label]}
    if "Due" in changed and after.time:
        has_passed = after.rang_on and after.rang_on != before.rang_on
        remark = ", which has passed, so it is due without ringing" if has_passed else ""
        seen = after.seen_from(person.timezone)
        changed["Due"] = changed["Due"][0], f"{seen.when} ({seen.timezone}){remark}"
    if "Important" in changed:
        changed["Important"] = ("No", describe_mark(after)) if after.important else ("Yes", "No")
    elif after.important and after.time and not before.time:  # Only with a time does the mark make it ring again.
        changed["Important"] = describe_mark(before), describe_mark(after)
    return changed
