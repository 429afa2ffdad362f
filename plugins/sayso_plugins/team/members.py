"""Says who is on a list, and takes people off it."""

from dataclasses import dataclass

from sayso import (
    Answer,
    Found,
    Line,
    ListMembers,
    ListName,
    Member,
    Person,
    Preview,
    Proposal,
    Read,
    Receipt,
    Refused,
    Shortcut,
    TodoList,
    TodoReader,
    ask,
    choose_person,
    shorten,
    similar_lists,
)
from sayso_plugins.team.sharing import find_list, require_creator

MOST_BUTTONS = 12
NOT_SHARED = "Nobody else is on that list. A request that has not been answered is in /inbox."


@dataclass(frozen=True)
class Departure:
    """A list, and those who would no longer be on it."""

    list: TodoList
    leaving: tuple[Member, ...]
    everybody: bool = False
    """Whether it also ends the list's invitations, and takes off whoever has accepted one since the preview."""


class Members(Read):
    """Say who is on a list. Without one, say which lists are shared."""

    permission = "todo:read:self"

    list: ListName | None = ask("Which list?", default=None)

    def answer(self, todos: TodoReader) -> Answer:
        if not self.list:
            shared = [each for each in todos.lists() if each.members]
            if not shared:
                return Answer("", text="None of your lists is shared.")
            lines = [("List", each.label) for each in shared]
            openers = [Shortcut(shorten(each.name, 30), "members", {"list": each.name}) for each in shared]
            return Answer("Your shared lists", lines, shortcuts=openers[:MOST_BUTTONS])
        found = _find_shared(self.list, todos)
        if not found.members:
            return Answer("", text=NOT_SHARED)
        lines = [("List", found.name), ("Made by", found.creator or "You"), ("On it", f"You, {found.shared_with}")]
        if found.creator:
            return Answer("Shared list", lines, shortcuts=[Shortcut("Leave", "propose_leave", {"list": found.name})])
        removals = [
            Shortcut(f"Remove {shorten(each.name, 30)}", "propose_remove", {"list": found.name, "person": each.name})
            for each in found.members[:MOST_BUTTONS]
        ]
        return Answer("Shared list", lines, shortcuts=removals)


class ProposeLeave(Proposal):
    """Leave a list that somebody else has shared."""

    permission = "todo:read:self"  # Whoever can see a list can leave it.
    success = "List left"
    operation = "update"

    list: ListName = ask("Which list?")

    def resolve(self, person: Person, todos: TodoReader) -> Found[Departure]:
        found = _find_shared(self.list, todos)
        if not found.creator:
            raise Refused("That is your own list, so you cannot leave it. You can stop sharing it, or delete it.")
        return Found(Departure(found, (Member(person.id, person.name),)), {"list": found.name})

    def preview(self, target: Departure) -> Preview:
        after = "You no longer see this list. What you added stays on it, and stops ringing"
        return Preview("Leaving", {"List": self.list, "Made by": target.list.creator or "", "After": after})

    def execute(self, target: Departure, members: ListMembers) -> Receipt:
        members.remove(target.list, target.leaving)
        return Receipt({"List": self.list}, target.list.id)


class ProposeRemove(Proposal):
    """Stop sharing a list with a person or, with none named, with everybody."""

    permission = "list:share"
    success = "No longer shared"
    operation = "update"

    list: ListName = ask("Which list?")
    person: Line | None = ask("Whom should I take off it?", default=None, max_length=200)

    def resolve(self, todos: TodoReader) -> Found[Departure]:
        found = find_list(self.list, todos)
        require_creator(found, "take others off it")
        if not self.person and found.readers:
            return Found(Departure(found, found.members, everybody=True), {"list": found.name})
        if not self.person or not found.members:
            raise Refused(NOT_SHARED)
        member = choose_person(self.person, found.members, field="person", where="on that list")
        return Found(Departure(found, (member,)), {"list": found.name, "person": member.name})

    def preview(self, target: Departure) -> Preview:
        after = "They no longer see this list. What they added stays on it"
        return Preview("End of sharing", self._lines(target) | {"After": after})

    def execute(self, target: Departure, members: ListMembers) -> Receipt:
        members.remove(target.list, target.leaving)
        return Receipt(self._lines(target), target.list.id)

    def _lines(self, target: Departure) -> dict[str, str]:
        names = ", ".join([*(each.name for each in target.leaving), *(target.list.invited if target.everybody else ())])
        return {"List": self.list, "With": f"Everybody ({names})" if target.everybody else names}


def _find_shared(name: str, todos: TodoReader) -> TodoList:
    """Return the list that is meant. If "Shopping" is private, a question about sharing means "Shopping (shared)"."""
    found = find_list(name, todos)
    if found.members:
        return found
    namesakes = [each for each in todos.lists() if each.creator and similar_lists(found.name, [each.name])]
    return namesakes[0] if len(namesakes) == 1 else found
