"""The message that rings, and its snooze."""

import datetime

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

SNOOZE_MINUTES = 15


class Announce(Read):
    """The message that rings."""

    hidden = True
    trigger = "todo_due"

    def answer(self, person: Person, ring: Ring) -> Answer:
        todo, named = ring.todo, {"todo": f"#{ring.todo.number}"}
        lines = [("Task", todo.description)]
        if ring.is_late:
            lines.append(("Was due", todo.seen_from(person.timezone).when))
        shortcuts = [
            Shortcut("Done", "agenda.propose_complete", named, todo),
            Shortcut(f"Snooze {SNOOZE_MINUTES} min", "propose_snooze", named, todo),
        ]
        return Answer("Reminder (late)" if ring.is_late else "Reminder", lines, shortcuts=shortcuts, closes=True)


class ProposeSnooze(Proposal):
    """Ring once more, a little later."""

    permission = "todo:update:self"
    success = "Reminder snoozed"
    operation = "update"
    hidden = True

    todo: Line = ask("Which reminder?", pattern="^#[0-9]{1,9}$")

    def resolve(self, todos: TodoReader) -> Found[Todo]:
        todo = todos.get(int(self.todo[1:]))
        if todo is None or todo.done or todo.time is None:
            raise Refused("That reminder is done or gone.")
        return Found(todo)

    def preview(self, target: Todo) -> Preview:
        return Preview("Snooze", {"Task": f"{self.todo} {target.description}", "Rings": f"In {SNOOZE_MINUTES} minutes"})

    def execute(self, person: Person, target: Todo, attempt: Attempt, todos: TodoEditor) -> Receipt:
        until = attempt.started_at + datetime.timedelta(minutes=SNOOZE_MINUTES)
        todos.snooze(target, until)
        return Receipt(
            {"Task": target.description, "Rings": f"At {until.astimezone(person.now.tzinfo):%H:%M}"}, target.id
        )
