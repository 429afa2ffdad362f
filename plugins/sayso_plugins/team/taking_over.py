"""The receiver's side of a hand-over, which is what their Accept runs."""

from sayso import Found, HandOvers, Line, Person, Preview, Proposal, Receipt, Refused
from sayso_plugins.team.hand_overs import HandOver, describe


class Taking(Proposal):
    # There is an action for each kind of todo, so that Accept needs the permission that adding one would.
    hidden = True
    success = "Accepted"

    description: Line

    def resolve(self) -> Found[HandOver]:
        raise Refused("That request has ended. Its sender can ask again.")  # Only a request gives this its target.

    def preview(self, person: Person, target: HandOver) -> Preview:
        todo = target.as_received(person.timezone, person.now)
        lines = {"From": target.sender.name, "Task": todo.description} | describe(todo) | {"Assignee": "You"}
        return Preview("Reminder for you" if todo.time else "Todo for you", lines, lapses_at=todo.rings_at)

    def execute(self, person: Person, target: HandOver, hand_overs: HandOvers) -> Receipt:
        todo = target.as_received(person.timezone, person.now)
        id = hand_overs.take(todo)
        due = {"When" if todo.time else "Date": todo.when}
        return Receipt({"Task": f"#{id} {todo.description}", **due, "From": target.sender.name}, reference=id)


class ProposeTakeTodo(Taking):
    """Accept a todo that another person hands over."""

    permission = "todo:create:self"


class ProposeTakeReminder(Taking):
    """Accept a reminder, or a todo that repeats, that another person hands over."""

    permission = "reminder:create:self"
