"""What a new day, time or repeat makes of a todo."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sayso import UNSET, Person, Todo, Unclear, Unset, describe_repeat


@dataclass(frozen=True)
class Rescheduling:
    """A change to when todos are due. A part that is None stays as it is, and UNSET takes it off."""

    date: datetime.date | Unset | None
    time: datetime.time | Unset | None
    later_times: Sequence[datetime.time] | None
    repeat: str | Unset | None

    def apply(self, todo: Todo, person: Person, *, is_alone: bool) -> Todo:
        """Return the todo with its new schedule, or raise Unclear if it cannot have that.

        One that `is_alone` was named by itself. Then a new day moves a whole repeat, and a time that has passed is
        asked about. Among others, only the occurrence that is due moves, and a todo may keep a time that has passed.
        """
        time, rule = None if self.time is UNSET else self.time, None if self.repeat is UNSET else self.repeat
        if self.date is UNSET:
            if time or rule or self.later_times:
                raise Unclear("A time or a repeat needs a date.", field="date")
            return replace(_without_time(_without_repeat(todo)), date=None)
        day, is_retimed = self.date, bool(time) or self.later_times is not None
        if day or self.time or rule or is_retimed:  # The person means the day and time on their own clock.
            todo = todo.seen_from(person.timezone)
        after = _without_repeat(todo) if self.repeat is UNSET else todo
        after = _without_time(after) if self.time is UNSET else after
        if not (day or is_retimed or rule):
            return after
        if day and after.repeat and not (is_alone or rule or self.later_times):
            return _with_due_moved(after, day, time, person)
        if not (day or after.date or rule):
            raise Unclear("A time needs a date.", field="date")
        if day == after.due and not (is_alone or is_retimed or rule):
            return after

        after = replace(self._with_times(after.unscheduled(), time), timezone=person.timezone)
        if rule:
            after = replace(after, date=day or _start_of(rule, todo, person), repeat=rule).begun(person.now)
            if not after.rings_on:
                raise Unclear("That would never ring.", field="repeat")
            return after
        # A day that is done stays done.
        after = replace(after, date=day or after.date).scheduled(person.now, day or todo.due or person.today)
        if after.repeat and day and ("COUNT" in after.repeat or after.due != day):
            raise _how_often(after.repeat, todo.date or day, day)
        if after.repeat and day and "BY" not in after.repeat:  # Its new day may be one that a short month lacks.
            return after.begun(person.now)
        if after.time and not after.rings_on:
            if is_alone or is_retimed:
                raise Unclear("That time has already passed.", field="date")
            return after.with_rings(None, after.due_at)
        return after

    def _with_times(self, todo: Todo, time: datetime.time | None) -> Todo:
        """Return the todo with its new times. A new first time replaces the later ones too."""
        if self.later_times is None:
            return todo.at([time]) if time else todo
        if first := time or todo.time:
            return todo.at([first, *self.later_times])
        if self.later_times:
            raise Unclear("Later times need a first one.", field="time")
        return todo


def _without_repeat(todo: Todo) -> Todo:
    """Return the todo for its last time, which is the occurrence that is due."""
    if not todo.repeat:
        return todo
    ring = todo.next_ring if todo.time and todo.rings_on == todo.due else None
    time = todo.time if todo.later_times else todo.due_time  # That occurrence may have been moved to another time.
    return replace(todo.unscheduled(), date=todo.due, time=time, repeat=None).with_rings(ring, todo.last_ring)


def _without_time(todo: Todo) -> Todo:
    """Return the todo with no time, due on the same day. A repeat stays, with the same days."""
    if not (todo.time and todo.due):
        return todo
    after = todo.unscheduled().at([])
    if not todo.repeat:
        return replace(after, date=todo.due)
    # A day is left out only if all of its rings were, and a ring that moved to another day takes that day along.
    series = after.series
    for day in {datetime.datetime.combine(each.date(), datetime.time.min) for each in (*todo.skipped, *todo.moved)}:
        first = next(todo.series.occurrences(day), None)
        series = series.including(day) if first and first.date() == day.date() else series.without([day])
    return replace(after, rings_on=todo.due, skipped=series.skipped, moved=series.moved)


def _with_due_moved(todo: Todo, day: datetime.date, time: datetime.time | None, person: Person) -> Todo:
    """Return the repeat with only its due occurrence on this day."""
    to = datetime.datetime.combine(day, time or todo.due_time or datetime.time.min)
    if time and not todo.time:
        raise Unclear("It repeats with no time, so one of its days cannot have one.", field="time")
    return todo if todo.due_at in (None, to) else todo.moving(todo.due_at, to, person.now)


def _start_of(rule: str, todo: Todo, person: Person) -> datetime.date:
    """Return the day from which a new rule counts, if the person has named none."""
    if todo.due is None:
        return person.today
    # "Every Friday" takes over at once. "Every other week" has no day of its own, and counts from the one due.
    at_once = todo.repeat and ("BY" in rule or rule.startswith("FREQ=DAILY")) and "INTERVAL" not in rule
    # Days that the old rule has, and that are done or lie before its start, stay out.
    skips_days = (replace(todo, date=person.today).begun(person.now).due or person.today) < todo.due
    return person.today if at_once and not skips_days else todo.due


def _how_often(rule: str, start: datetime.date, day: datetime.date) -> Unclear:
    """Return the question of how it should repeat, since a repeat cannot move to a day that its rule lacks."""
    moved = ";".join(part for part in rule.split(";") if not part.startswith("BY"))
    words = describe_repeat(moved, day)
    choices = {words[0].upper() + words[1:]: moved, "Stop repeating": None}
    return Unclear(f"It now repeats {describe_repeat(rule, start)}.", field="repeat", choices=choices)
