"""Reminders: todos with a local time and perhaps a repeat, which ring."""

import datetime
from itertools import islice
from typing import Annotated

from pydantic import BeforeValidator

from sayso import (
    Answer,
    Attempt,
    Clock,
    DueDay,
    Found,
    Line,
    OwnReminders,
    Person,
    Preview,
    Proposal,
    Read,
    Receipt,
    Refused,
    Repeat,
    Ring,
    Shortcut,
    Todo,
    TodoEditor,
    TodoReader,
    Unclear,
    ask,
    define_plugin,
    describe_repeat,
    show_day,
)

SNOOZE_MINUTES = 15


class ProposeCreate(Proposal):
    """Create one reminder that rings at a local time, and perhaps repeats."""

    permission = "reminder:create:self"
    success = "Reminder set"

    description: Line = ask("What should I remind you of?", max_length=500, description="Without the date or time.")
    date: DueDay = ask("For which date?", description="YYYY-MM-DD. For a repeat, the day to start from.")
    time: Clock = ask("At what time?", description="HH:MM")
    repeat: Annotated[Repeat | None, BeforeValidator(lambda rule: None if rule == "none" else rule)] = ask(
        "How often should it repeat?", default=None, description='An RRULE, without times. "none" removes it.'
    )

    def preview(self, person: Person) -> Preview:
        reminder = self._reminder(person)
        lines = {"Task": self.description}
        if not self.repeat:
            return Preview("Reminder", lines | {"When": f"{reminder.when} ({person.timezone})"})
        rule = describe_repeat(self.repeat, reminder.date)
        lines["Repeats"] = f"{rule[0].upper()}{rule[1:]}, at {self.time:%H:%M} ({person.timezone}), from {self.date}"
        lines["Next"] = "\n".join(f"{show_day(day)} {self.time:%H:%M}" for day in islice(reminder.rings(person.now), 3))
        return Preview("Reminder", lines)

    def execute(self, person: Person, reminders: OwnReminders) -> Receipt:
        reminder = self._reminder(person)
        return Receipt({"Task": self.description, "When": reminder.when}, reference=reminders.add(reminder))

    def _reminder(self, person: Person) -> Todo:
        """Return the reminder that this would create, or raise Unclear if it would never ring."""
        reminder = Todo(self.description, self.date, person.timezone, self.time, self.repeat).begun(person.now)
        if reminder.rings_on:
            return reminder
        if self.repeat:
            raise Unclear("That would never ring.", field="repeat")
        raise Unclear(f"{self.time:%H:%M} has already passed today.", field="date")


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


plugin = define_plugin(
    id="reminder",
    version="1.0.0",
    display_name="Reminder",
    summary="Add a reminder that rings. Only if a clock time or a repeat is given.",
    activation_hints=["at 9", "in 20 minutes", "every Monday"],
    examples=["Remind me to take the bins out every Monday at 7pm"],
    instructions="""
        Keep the person's own words and language, without the request ("remind me to").
        With no date, take the next day on which the time comes. Leave out a time that is missing or unclear.
        Example: {"description":"Pay rent","date":"2030-01-15","time":"09:00","repeat":"FREQ=MONTHLY;BYMONTHDAY=-1"}
    """,
    actions=[ProposeCreate, Announce, ProposeSnooze],
)
