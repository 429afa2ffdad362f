"""Sets a reminder."""

from itertools import islice
from typing import Annotated

from pydantic import BeforeValidator

from sayso import (
    Clock,
    DueDay,
    Line,
    OwnReminders,
    Person,
    Preview,
    Proposal,
    Receipt,
    Repeat,
    Todo,
    Unclear,
    ask,
    describe_repeat,
    show_day,
)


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
