"""Says what an import did, or would do."""

from collections import Counter
from collections.abc import Iterator

from sayso.text import shorten
from sayso.todos import LONGEST_NOTE
from sayso_cli.moving_in.fitting import Fitted, one_line
from sayso_cli.moving_in.storing import MovedIn

MOST_NAMED = 20


def describe(moved: MovedIn, *, dry_run: bool) -> Iterator[str]:
    """Yield the lines of the report. A dry run starts with every todo that would come."""
    if dry_run and moved.new:
        for fitted in moved.new:
            yield from _show(fitted)
        yield ""
    todos = [fitted.todo for fitted in moved.new]
    done = sum(todo.done for todo in todos)
    yield "This was a dry run, and nothing was changed." if dry_run else "Imported."
    yield f"The file was read as {moved.file.kind}."
    new = f"{len(todos)} new ({len(todos) - done} open, {done} done)"
    yield f"Todos for {moved.person}: {new}, {moved.known} already here."
    if moved.new_lists:
        yield f"New lists: {_some(moved.new_lists)}."
    if moved.shared_lists:
        yield f"Lists that are shared here, whose new todos go on a private list instead: {_some(moved.shared_lists)}."
    if zone := next((todo.timezone for todo in todos if todo.time), None):
        advice = (
            " If that is wrong, first set another with `sayso user change NAME --timezone CITY`." if dry_run else ""
        )
        yield f"Times are on the clock of {zone}.{advice}"
    if passed := sum(bool(todo.time and not todo.done and not todo.rings_on) for todo in todos):
        yield f"Reminders whose time has passed, which do not ring: {passed}."
    if kept := Counter(label for fitted in moved.new for label in dict(fitted.found.extras)):
        yield "Kept in the notes of this many todos:"
        yield from (f"  {shorten(one_line(label), 60)}: {count}" for label, count in kept.most_common())
    if further := sum(fitted.is_continuation for fitted in moved.new):
        yield f"Todos that hold the rest of a note of over {LONGEST_NOTE:,} characters: {further}."
    if left_out := +moved.file.left_out:
        yield "Left out:"
        yield from (f"  {what[0].upper()}{what[1:]}: {count}" for what, count in left_out.items())


def _show(fitted: Fitted) -> Iterator[str]:
    todo = fitted.todo
    facts = [todo.when, todo.list, "important" if todo.important else None]
    yield f"[{'x' if todo.done else ' '}] {todo.description} ({'; '.join(filter(None, facts))})"
    note = [("Note", fitted.found.note)] if fitted.found.note and not fitted.is_continuation else []
    for label, value in [*note, *fitted.found.extras]:
        yield "      " + shorten(one_line(f"{label}: {value}"[:500]), 110)


def _some(names: list[str]) -> str:
    more = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
