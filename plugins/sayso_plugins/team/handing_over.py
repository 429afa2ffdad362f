"""The sender's side of a hand-over. Its approval only asks: nothing enters a list before the receiver accepts."""

from dataclasses import replace
from zoneinfo import ZoneInfo

from pydantic import Field

from sayso import (
    Clock,
    DueDay,
    Found,
    LaterTimes,
    Line,
    Person,
    Preview,
    Proposal,
    Receipt,
    Refused,
    Repeat,
    Requests,
    Team,
    Teammate,
    Todo,
    TodoReader,
    Unclear,
    ask,
    choose_person,
    shorten,
    show_day,
)
from sayso_plugins.agenda.choosing import WHICH, Name, as_choices
from sayso_plugins.agenda.finding import Finder
from sayso_plugins.team.hand_overs import HandOver, describe
from sayso_plugins.team.taking_over import ProposeTakeReminder, ProposeTakeTodo

WHO = "Who should do it?"


class Handing(Proposal):
    # The base of the two ways to hand over. It has no docstring, since an action's goes to the model.
    permission = "todo:hand-over"
    success = "Request sent"

    def preview(self, person: Person, target: HandOver) -> Preview:
        receiver, todo = target.receiver, target.as_received(target.receiver.timezone, person.now)
        lines = {"Task": _name(target.todo)} | describe(todo)
        if todo.repeat and target.todo.date and target.todo.date != todo.date:
            lines["Repeat counted from"] = show_day(target.todo.date)
        if todo.rings_at and receiver.timezone != person.timezone:
            here = todo.rings_at.astimezone(ZoneInfo(person.timezone))
            lines[self._own_time_label()] = f"{show_day(here.date())} at {here:%H:%M} ({person.timezone})"
        return Preview("Hand over", lines | {"Assignee": receiver.name, "Status": _status(target)})

    def execute(self, target: HandOver, requests: Requests) -> Receipt:
        todo = target.todo
        action = "propose_take_reminder" if _is_reminder(todo) else "propose_take_todo"
        id = requests.ask("hand_over", target.receiver.id, action, {"description": todo.description}, target)
        return Receipt({"Task": _name(todo), "Assignee": target.receiver.name, "Status": _status(target)}, id)

    def _own_time_label(self) -> str:
        return "Your time"


class ProposeHandOver(Handing):
    """Ask another person to do something new. With a time, it rings for them."""

    description: Line = ask("What should they do?", max_length=500, description="Without the name, date or time.")
    person: Line = ask(WHO, max_length=200)
    date: DueDay | None = ask("For which date?", default=None, description="YYYY-MM-DD")
    time: Clock | None = ask("At what time?", default=None, description="HH:MM")
    later_times: LaterTimes | None = ask("At which other times?", default=None, min_length=1)
    repeat: Repeat | None = ask("How often should it repeat?", default=None, description="An RRULE, without times.")
    relative: bool | None = Field(default=None, description="True for a time that is on the writer's clock.")

    def resolve(self, person: Person, team: Team) -> Found[HandOver]:
        receiver = choose_person(self.person, team.others(), field="person")
        times = [*([self.time] if self.time else ()), *(self.later_times or ())]
        if (times or self.repeat) and "reminder" not in person.plugins:
            raise Refused("Reminders are not available, so ask for it without a time or a repeat.")
        if self.later_times and not self.time:
            raise Unclear(field="time")
        if times and not (self.date or self.repeat):
            raise Unclear(field="date")
        date = self.date or (person.today if self.repeat else None)
        todo = Todo(self.description, date, receiver.timezone, repeat=self.repeat).at(times)
        is_relative = bool(self.relative and todo.time and receiver.timezone != person.timezone)
        if is_relative and todo.recurs:  # The two clocks need not stay the same distance apart.
            raise Refused(f"A repeat follows their clock. Please say it again with the time in {receiver.timezone}.")
        if is_relative:  # It was worked out on the sender's clock, and means a moment.
            todo = replace(todo, timezone=person.timezone).seen_from(receiver.timezone)
        if (times or self.repeat) and not todo.begun(person.now).rings_on:
            if self.repeat:
                raise Unclear("That would never come.", field="repeat")
            raise Unclear(f"{todo.series.times[-1]:%H:%M} has already passed in {receiver.timezone}.", field="date")
        _require_able(team, receiver, todo)
        exact = {"person": receiver.name, "relative": is_relative or None}
        return Found(HandOver(_as_sender(person), receiver, todo), exact)

    def _own_time_label(self) -> str:
        return "Relative to your time" if self.relative else "Your time"


class ProposeGive(Handing):
    """Give one saved todo or reminder to another person."""

    operation = "update"

    todo: Name = ask(WHICH, description="Its number, or a few of its words.")
    person: Line = ask(WHO, max_length=200)

    def resolve(self, person: Person, team: Team, todos: TodoReader) -> Found[HandOver]:
        todo = self._find(todos)
        if todo.added_by:
            raise Refused(f"Somebody else added #{todo.number}, so it is not yours to give.")
        receiver = choose_person(self.person, team.others(), field="person")
        _require_able(team, receiver, todo)
        target = HandOver(_as_sender(person), receiver, replace(todo, list=None), is_on_a_list=bool(todo.list))
        return Found(target, {"todo": f"#{todo.number}", "person": receiver.name})

    def _find(self, todos: TodoReader) -> Todo:
        finder = Finder(todos, among_done=False)
        finder.find([self.todo], {})
        matches = finder.candidates
        if not matches:
            if finder.settled:
                raise Refused(f"#{finder.settled[0]} is already done.")
            raise Refused("I found no such todo. /list shows the open ones.").quoting(shorten(self.todo, 500))
        if len(matches) > 1 or finder.settled or finder.unknown_numbers or finder.unknown_words:
            raise Unclear("One request holds one todo. Which one?", field="todo", choices=as_choices(matches))
        return matches[0]


def _is_reminder(todo: Todo) -> bool:
    return bool(todo.time or todo.repeat)


def _require_able(team: Team, receiver: Teammate, todo: Todo) -> None:
    """Raise Refused if the receiver could not accept this todo."""
    taking, what = (ProposeTakeReminder, "reminders") if _is_reminder(todo) else (ProposeTakeTodo, "todos")
    if not team.has_permission(receiver, taking.permission):
        reason = f"That person may not add {what}, so they could not accept this. An admin can change that."
        raise Refused(reason).quoting(receiver.name)


def _as_sender(person: Person) -> Teammate:
    return Teammate(person.id, person.name, person.timezone)


def _name(todo: Todo) -> str:
    return f"#{todo.number} {todo.description}" if todo.id else todo.description


def _status(hand_over: HandOver) -> str:
    if hand_over.is_on_a_list:
        return "It stays yours until they accept, and then leaves its list"
    return "It stays yours until they accept" if hand_over.todo.id else "It goes on their list if they accept"
