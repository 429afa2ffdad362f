"""Skips or moves one ring, and leaves the rest of its series as it is."""

import datetime
from dataclasses import replace
from itertools import islice, takewhile

from sayso import (
    Clock,
    Day,
    DueDay,
    Found,
    Person,
    Preview,
    Proposal,
    Receipt,
    Refused,
    Todo,
    TodoEditor,
    TodoReader,
    Unclear,
    ask,
    show_day,
)
from sayso_plugins.agenda.choosing import Name, as_choices
from sayso_plugins.agenda.finding import MOST_CHOICES, Finder
from sayso_plugins.agenda.undoing import undo_change

MOST_SEARCHED = 100


class AboutRing(Proposal):
    # The base of these proposals. It has no docstring, since an action's goes to the model.
    permission = "todo:update:self"
    operation = "update"

    todo: Name = ask("Which reminder? Give its number or a few of its words.")
    date: Day | None = ask("On which day?", default=None, description="The ring's day. Default: the one due or next.")
    time: Clock | None = ask("Which of its times?", default=None, description="Only to pick one of several that day.")

    def resolve(self, todos: TodoReader) -> Found[Todo]:
        finder = Finder(todos, among_done=False)
        finder.find([self.todo], {})
        found = finder.candidates
        if not found:
            raise Refused("I found no such open todo. /list shows them.")
        if len(found) > 1:
            raise Unclear("Several todos match.", field="todo", choices=as_choices(found))
        if found[0].date is None:
            raise Refused(f"#{found[0].number} has no date, so it has no ring to skip or move.")
        return Found(found[0], {"todo": f"#{found[0].number}"})

    def _rings(self, todo: Todo) -> list[datetime.datetime]:
        """Return the rings that are meant: those of the day that is named, or else the one that is due."""
        rings = todo.pending(self.date or datetime.date.min)
        near = list(
            takewhile(lambda ring: ring.date() == self.date, rings) if self.date else islice(rings, MOST_SEARCHED)
        )
        if found := [ring for ring in near if not todo.time or self.time in (None, ring.time())]:
            return found if self.date else found[:1]
        if near:
            times = {f"{ring:%H:%M}": f"{ring:%H:%M}" for ring in near[:MOST_CHOICES]}
            raise Unclear(f"It does not ring at {self.time:%H:%M}.", field="time", choices=times)
        days = {show_day(ring.date()): ring.date().isoformat() for ring in islice(todo.pending(), MOST_CHOICES)}
        raise Unclear("It is not due on that day.", field="date", choices=days)

    def _save(self, before: Todo, after: Todo, lines: dict[str, str], todos: TodoEditor) -> Receipt:
        undo = undo_change([todos.save(before, after)], [before])
        return Receipt(lines, before.id, [replace(undo, action=f"agenda.{undo.action}")])


class ProposeSkip(AboutRing):
    """Skip one ring of a saved repeat, or all of one day's. The rest stay."""

    success = "Skipped"

    def preview(self, person: Person, target: Todo) -> Preview:
        return Preview("Skip", self._skipped(person, target)[1])

    def execute(self, person: Person, target: Todo, todos: TodoEditor) -> Receipt:
        return self._save(target, *self._skipped(person, target), todos)

    def _skipped(self, person: Person, todo: Todo) -> tuple[Todo, dict[str, str]]:
        """Return the todo without the rings, and the lines that say so."""
        if not todo.recurs:
            raise Refused(f"#{todo.number} does not repeat, so move it, finish it or delete it instead.")
        rings = self._rings(todo)
        after = todo.skipping(rings, person.now)
        return after, {"Task": f"{self.todo} {todo.description}", "Skip": todo.series.name(rings), "Next": after.when}


class ProposeMoveRing(AboutRing):
    """Move one ring of a saved repeat to another day or time. The rest stay."""

    success = "Moved"

    to_date: DueDay | None = ask("To which day?", default=None)
    to_time: Clock | None = ask("To what time?", default=None)

    def preview(self, person: Person, target: Todo) -> Preview:
        _, lines, rings_at = self._moved(person, target)
        return Preview("Move once" if target.recurs else "Move", lines, lapses_at=rings_at)

    def execute(self, person: Person, target: Todo, todos: TodoEditor) -> Receipt:
        after, lines, _ = self._moved(person, target)
        return self._save(target, after, lines, todos)

    def _moved(self, person: Person, todo: Todo) -> tuple[Todo, dict[str, str], datetime.datetime | None]:
        """Return the todo with the ring moved, the lines that say so, and the moment of that ring if it has one."""
        todo = todo.seen_from(person.timezone)
        if self.to_time and not todo.time:
            raise Refused(f"#{todo.number} has no time, so it can only move to another day.")
        ring = self._rings(todo)[0]
        to = datetime.datetime.combine(self.to_date or max(ring.date(), person.today), self.to_time or ring.time())
        if to == ring or not (self.to_date or self.to_time):
            raise Unclear(f"It is now due {todo.series.name([ring])}.", field="to_time" if todo.time else "to_date")
        rings_at = todo.moment_of(to) if todo.time else None
        if rings_at and rings_at <= person.now:
            raise Unclear(f"{to:%H:%M} has already passed today.", field="to_time")
        lines = {"Task": f"{self.todo} {todo.description}", "From": todo.series.name([ring])}
        lines["To"] = todo.series.name([to]) + (f" ({todo.timezone})" if todo.time else "")
        if not todo.recurs:
            return replace(todo, date=to.date(), time=todo.time and to.time()).begun(person.now), lines, rings_at
        after = todo.moving(ring, to, person.now)
        return after, lines | {"Next": after.when}, rings_at
