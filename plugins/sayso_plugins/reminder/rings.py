"""The message that rings, and its snoozes."""

import datetime
from typing import Literal

from sayso import (
    Answer,
    Attempt,
    Found,
    Line,
    Person,
    Preview,
    Proposal,
    Read,
    Receipt,
    Refused,
    Ring,
    Shortcut,
    Todo,
    TodoEditor,
    TodoReader,
    ask,
)

Snooze = Literal["in 15 minutes", "in an hour", "tomorrow"]
LABELS: dict[Snooze, str] = {
    "in 15 minutes": "Snooze 15 min",
    "in an hour": "Snooze 1 hour",
    "tomorrow": "Snooze to tomorrow",
}
DELAYS = {"in 15 minutes": datetime.timedelta(minutes=15), "in an hour": datetime.timedelta(hours=1)}
# With more of a note than this, the ring would not fit in one message.
NOTE_IN_RING = 2500


class Announce(Read):
    """The message that rings."""

    hidden = True
    trigger = "todo_due"

    def answer(self, person: Person, ring: Ring) -> Answer:
        todo, named = ring.todo, {"todo": f"#{ring.todo.number}"}
        lines = [("Task", todo.description)]
        if ring.is_late or ring.is_again:
            seen = todo.seen_from(person.timezone)
            lines.append(("Was due", seen.series.name([seen.due_at]) if seen.due_at else seen.when))
        if todo.note:
            lines.append(("Note", todo.note if len(todo.note) <= NOTE_IN_RING else f"{todo.note[:NOTE_IN_RING]}…"))
        shortcuts = [
            Shortcut("Done", "agenda.propose_complete", named, todo),
            *(Shortcut(label, "propose_snooze", named | {"rings": rings}, todo) for rings, label in LABELS.items()),
        ]
        title = "Reminder (late)" if ring.is_late else "Reminder (again)" if ring.is_again else "Reminder"
        return Answer(title, lines, shortcuts=shortcuts, closes=True)


class ProposeSnooze(Proposal):
    """Ring once more: a little later, or tomorrow at the reminder's own time."""

    permission = "todo:update:self"
    success = "Reminder snoozed"
    operation = "update"
    hidden = True

    todo: Line = ask("Which reminder?", pattern="^#[0-9]{1,9}$")
    rings: Snooze = "in 15 minutes"

    def resolve(self, todos: TodoReader) -> Found[Todo]:
        todo = todos.get(int(self.todo[1:]))
        if todo is None or todo.done or todo.time is None:
            raise Refused("That reminder is done or gone.")
        return Found(todo)

    def preview(self, person: Person, target: Todo) -> Preview:
        at = f" at {self._end(person, target, person.now):%H:%M}" if self.rings == "tomorrow" else ""
        return Preview("Snooze", {"Task": f"{self.todo} {target.description}", "Rings": f"Again {self.rings}{at}"})

    def execute(self, person: Person, target: Todo, attempt: Attempt, todos: TodoEditor) -> Receipt:
        end = self._end(person, target, attempt.started_at)
        todos.snooze(target, end)
        rings = f"Tomorrow at {end:%H:%M}" if self.rings == "tomorrow" else f"At {end:%H:%M}"
        return Receipt({"Task": f"{self.todo} {target.description}", "Rings": rings}, target.id)

    def _end(self, person: Person, todo: Todo, start: datetime.datetime) -> datetime.datetime:
        """Return when a snooze that begins at `start` is over, on the person's clock."""
        zone = person.now.tzinfo
        if delay := DELAYS.get(self.rings):
            return (start.astimezone(datetime.UTC) + delay).astimezone(zone)
        now = start.astimezone(zone)
        time = todo.seen_from(person.timezone).due_time or now.time()
        return datetime.datetime.combine(now.date() + datetime.timedelta(1), time, zone)
