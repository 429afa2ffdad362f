"""Shares a list. Its creator's approval only asks: nobody sees it before they accept."""

from dataclasses import dataclass, replace

from sayso import (
    Found,
    Line,
    ListMembers,
    ListName,
    Person,
    Preview,
    Proposal,
    Receipt,
    Refused,
    Requests,
    Shortcut,
    Team,
    Teammate,
    TodoList,
    TodoReader,
    ask,
    choose_list,
    choose_person,
)


@dataclass(frozen=True)
class Share:
    """The target of both the creator's proposal and the receiver's."""

    sender: Teammate
    receiver: Teammate
    list: TodoList


def find_list(name: str, todos: TodoReader) -> TodoList:
    """Return the list that the field `list` means."""
    lists = {each.name: each for each in todos.lists()}
    return lists[choose_list(name, list(lists), field="list")]


def require_creator(todo_list: TodoList, deed: str) -> None:
    """Raise Refused unless the person made the list."""
    if todo_list.creator:
        raise Refused(f"Only whoever made a list can {deed}.").quoting(f"{todo_list.name}, made by {todo_list.creator}")


class ProposeShare(Proposal):
    """Share a list with another person."""

    permission = "list:share"
    success = "Request sent"

    list: ListName = ask("Which list?")
    person: Line = ask("With whom?", max_length=200)

    def resolve(self, person: Person, todos: TodoReader, team: Team) -> Found[Share]:
        found = find_list(self.list, todos)
        require_creator(found, "share it")
        receiver = choose_person(self.person, team.others(), field="person")
        if any(member.id == receiver.id for member in found.members):
            raise Refused("That person is on the list already.").quoting(receiver.name)
        if not team.has_permission(receiver, ProposeJoin.permission):
            reason = "That person may not read lists, so they could not accept this. An admin can change that."
            raise Refused(reason).quoting(receiver.name)
        # Nothing of what is on the list goes into the request, not even how much.
        target = Share(Teammate(person.id, person.name, person.timezone), receiver, replace(found, open_count=0))
        return Found(target, {"list": found.name, "person": receiver.name})

    def preview(self, target: Share) -> Preview:
        after = "Once they accept, they see everything on this list, open or done, and can add, tick and change items"
        return Preview("Sharing", {"List": self.list, "With": self.person} | _others(target) | {"After": after})

    def execute(self, target: Share, requests: Requests) -> Receipt:
        id = requests.ask("share", target.receiver.id, "propose_join", {"list": self.list}, target)
        return Receipt({"List": self.list, "With": self.person, "Status": "Waiting for their answer"}, id)


class ProposeJoin(Proposal):
    """Join a list that its creator has offered."""

    permission = "todo:read:self"
    success = "List joined"
    hidden = True

    list: Line = ask("Which list?")

    def resolve(self) -> Found[Share]:
        raise Refused("That request has ended. Whoever made the list can share it again.")

    def preview(self, target: Share) -> Preview:
        after = "You can see, add, tick and change its items. Everybody on it sees what you put there"
        lines = {"From": target.sender.name, "List": self.list} | _others(target) | {"After": after}
        return Preview("Shared list", lines)

    def execute(self, target: Share, members: ListMembers) -> Receipt:
        members.join(target.list)
        lines = {"List": self.list, "Made by": target.sender.name}
        # The person may know it by another name, if they have a list of this one.
        return Receipt(lines, target.list.id, [Shortcut("Show my lists", "lists.show")])


def _others(target: Share) -> dict[str, str]:
    return {"Also on it": target.list.shared_with} if target.list.members else {}
