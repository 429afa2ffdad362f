"""One item of a batch: what it may hold, the todo that it makes, and what it would be alone."""

from collections.abc import Iterator
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, model_validator

from sayso import (
    Clock,
    DueDay,
    LaterTimes,
    Line,
    ListName,
    Person,
    Repeat,
    Single,
    Text,
    Todo,
    Unclear,
    ask,
    list_title,
)

UNCLEAR = "?"


class Item(BaseModel):
    # It has no docstring, since that would go to the model.
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    description: Line = ask("What should it say?", max_length=500, description="Without the date, time or list.")
    date: DueDay | None = ask("For which date?", default=None, description="YYYY-MM-DD. For a repeat, its start.")
    time: Clock | None = ask("At what time?", default=None, description="HH:MM. It rings then.")
    later_times: LaterTimes | None = ask("At which further times?", default=None, min_length=1)
    repeat: Repeat | None = ask("How often should it repeat?", default=None, description="An RRULE, without times.")
    list: ListName | None = ask("On which list?", default=None)
    important: bool | None = None
    note: Text | None = ask("What should its note say?", default=None, max_length=4000)

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, item: Any) -> Any:
        """Leave out a mark that is off, and make an unclear value one that is asked for."""
        if not isinstance(item, dict):
            return item
        given = {name: "" if value == UNCLEAR else value for name, value in item.items()}
        if given.get("later_times") == "":
            given["later_times"] = [""]
        return given | ({"important": None} if given.get("important") is False else {})

    def dated(self, person: Person) -> Self:
        """Return the item with a repeat's start filled in. Raise Unclear if it lacks something, or would never come."""
        item = self.model_copy(update={"date": person.today}) if self.repeat and not self.date else self
        if item.later_times and not item.time:
            raise Unclear(field="time")
        if item.time and item.later_times:
            first, *later = sorted({item.time, *item.later_times})
            item = item.model_copy(update={"time": first, "later_times": later or None})
        if item.time and not item.date:
            raise Unclear("A time needs a day.", field="date")
        if item.repeat and not item.todo(person).rings_on:
            raise Unclear("That would never come.", field="repeat")
        if item.time and not item.todo(person).rings_on:
            raise Unclear(f"{item.time:%H:%M} has already passed today.", field="date")
        # A preview names a start only if it is not the first day, so a start that nobody gave moves there.
        if item.repeat and not self.date:
            moved = item.model_copy(update={"date": item.todo(person).due})
            return moved if moved.todo(person) == item.todo(person) else item
        return item

    def todo(self, person: Person, common_list: str | None = None) -> Todo:
        """Return the todo that the item makes. It goes on `common_list` unless it names its own."""
        name = self.list or common_list
        todo = Todo(
            self.description,
            self.date,
            person.timezone,
            self.time,
            self.repeat,
            later_times=tuple(self.later_times or ()),
            list=name and list_title(name),
            note=self.note,
            important=bool(self.important),
        )
        return todo.begun(person.now) if self.time or self.repeat else todo

    def singles(self, number: int) -> Iterator[Single]:
        """Yield what the item would be alone. One with no date has no input for guards, which may rely on a date."""
        values = self.model_dump(mode="json", exclude_none=True, exclude={"list", "note"})
        if self.time:
            yield Single(number, self.description, "reminder", "propose_create", values)
        elif self.date:
            dated = {name: values[name] for name in ("description", "date")}
            yield Single(number, self.description, "todo", "propose_create", dated)
            if self.repeat:
                yield Single(number, self.description, "reminder", "propose_create", None)
        else:
            yield Single(number, self.description, "todo", "propose_create", None)
