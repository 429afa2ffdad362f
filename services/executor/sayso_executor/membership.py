"""The writes that put a person on a shared list, or take people off it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sayso.todos import Member, TodoList
from sayso_shared.chat.messages import Message

REMOVED = "You are no longer on this list. What you added stays on it, and no longer rings."


@dataclass(frozen=True)
class MembersEdit:
    """A change to who is on the list that has this id. Postgres checks it against what was approved."""

    verb: Literal["accept_list", "remove_members"]
    id: str
    member_ids: Sequence[int] = ()
    notice: Message | None = None
    """What those are told who did not leave by themselves."""


class MembersWriter:
    """The `ListMembers` of one try, which notes its writes."""

    def __init__(self, person_name: str) -> None:
        self._person_name = person_name
        self.writes: list[MembersEdit] = []

    def join(self, list: TodoList) -> None:
        self.writes.append(MembersEdit("accept_list", list.id))

    def remove(self, list: TodoList, members: Sequence[Member]) -> None:
        notice = Message("Sharing ended", REMOVED, [("List", list.name), ("Made by", self._person_name)])
        self.writes.append(MembersEdit("remove_members", list.id, [member.id for member in members], notice))
