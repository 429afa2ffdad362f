"""The writes that put a person on a shared list, or take people off it, and what the others are told."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sayso.todos import Member, TodoList
from sayso.writes import ListEdit
from sayso_shared.chat.messages import Message

REMOVED = "You are no longer on this list. What you added stays on it, and no longer rings."
LEFT = "A member has left your list. What they added stays on it, and no longer rings."
DELETED = "Whoever made this list has deleted it, with all its open items."
RESTORED = "Whoever made this list has brought it back, and you are on it again."


@dataclass(frozen=True)
class MembersEdit:
    """A change to who is on the list that has this id. Postgres checks it against what was approved."""

    verb: Literal["accept_list", "remove_members"]
    id: str
    member_ids: Sequence[int] = ()
    notice: Message | None = None
    """What those who are removed are told, or the creator if a member leaves."""


class MembersWriter:
    """The `ListMembers` of one try, which notes its writes."""

    def __init__(self, person_name: str) -> None:
        self._person_name = person_name
        self.writes: list[MembersEdit] = []

    def join(self, list: TodoList) -> None:
        self.writes.append(MembersEdit("accept_list", list.id))

    def remove(self, list: TodoList, members: Sequence[Member]) -> None:
        if list.creator:
            notice = Message("List left", LEFT, [("List", list.name), ("Member", self._person_name)])
        else:
            notice = Message("Sharing ended", REMOVED, [("List", list.name), ("Made by", self._person_name)])
        self.writes.append(MembersEdit("remove_members", list.id, [member.id for member in members], notice))


def notice_of(edit: ListEdit) -> Message | None:
    """Return what a list's members, if it has any, are told of this edit by its creator."""
    match edit.verb:
        case "delete_list":
            return Message("Shared list deleted", DELETED, [("List", edit.name)])
        case "restore_list":
            return Message("Shared list restored", RESTORED, [("List", edit.name)])
        case "rename_list":
            return None
