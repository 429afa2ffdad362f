"""Sets a reminder."""

from itertools import islice
from typing import Annotated

from pydantic import AfterValidator

from sayso import (
    Clock,
    DueDay,
    LaterTimes,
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
    describe_mark,
    describe_repeat,
    describe_times,
    show_day,
)

RINGS_SHOWN = 3


class ProposeCreate(Proposal):
    """Create one reminder that rings at one or more local times, and perhaps repeats."""

    permission = "reminder:create:self"
    success = "Reminder set"

    description: Line = ask("What should I remind you of?", max_length=500, description="Without the date or time.")
    date: DueDay = ask("For which date?", description="YYYY-MM-DD. For a repeat, the day to start from.")
    time: Clock = ask("At what time?", description="HH:MM")
    later_times: LaterTimes | None = ask(
        "At which other times?", default=None, min_length=1, description="Every further time on each of its days."
    )
    repeat: Repeat | None = ask("How often should it repeat?", default=None, description="An RRULE, without times.")
    important: Annotated[bool | None, AfterValidator(lambda mark: mark or None)] = None

    def preview(self, person: Person) -> Preview:
        reminder = self._reminder(person)
        lines, times = {"Task": self.description}, describe_times(reminder.series.times)
        if reminder.repeat:
            rule = describe_repeat(reminder.repeat, reminder.series.start)
            lines["Repeats"] = f"{rule[0].upper()}{rule[1:]}, {times} ({person.timezone}), from {self.date}"
            rings = islice(reminder.coming(person.now), RINGS_SHOWN)
            lines["Next"] = "\n".join(f"{show_day(ring.date())} {ring:%H:%M}" for ring in rings)
        else:
            lines["When"] = f"{show_day(self.date)} {times} ({person.timezone})"
            if reminder.ring_time:
                lines["First ring"] = f"At {reminder.ring_time:%H:%M}, since it is too late for any earlier one"
        if reminder.important:
            lines["Important"] = describe_mark(reminder)
        return Preview("Reminder", lines, lapses_at=reminder.rings_at)

    def execute(self, person: Person, reminders: OwnReminders) -> Receipt:
        reminder = self._reminder(person)
        id = reminders.add(reminder)
        return Receipt({"Task": f"#{id} {self.description}", "When": reminder.when}, reference=id)

    def _reminder(self, person: Person) -> Todo:
        """Return the reminder that this would create, or raise Unclear if it would never ring."""
        reminder = Todo(
            self.description, self.date, person.timezone, repeat=self.repeat, important=bool(self.important)
        )
        reminder = reminder.at([self.time, *(self.later_times or ())]).begun(person.now)
        if reminder.rings_on:
            return reminder
        if self.repeat:
            raise Unclear("That would never ring.", field="repeat")
        raise Unclear(f"{reminder.series.times[-1]:%H:%M} has already passed today.", field="date")
