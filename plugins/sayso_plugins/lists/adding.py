"""The proposal that adds up to 50 todos."""

import builtins
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from pydantic import BeforeValidator

from sayso import (
    Found,
    ListName,
    OwnTodos,
    Person,
    Preview,
    Proposal,
    Receipt,
    Refused,
    Single,
    Todo,
    TodoList,
    TodoReader,
    Unclear,
    ask,
    choose_list,
    describe_mark,
    list_title,
    shorten,
)
from sayso_plugins.lists.items import UNCLEAR, Item
from sayso_plugins.lists.taking_back import undo_addition
from sayso_plugins.lists.wording import BRIEF, count

MOST_ITEMS = 50


def _some_but_not_too_many(items: Any) -> Any:
    if items == []:
        raise Unclear
    if isinstance(items, list) and len(items) > MOST_ITEMS:
        raise Refused(
            f"That is {len(items)} items, and I can add up to {MOST_ITEMS} at once. Nothing was saved, so please send "
            "them in several messages."
        )
    return items


Items = Annotated[list[Item], BeforeValidator(_some_but_not_too_many)]
CommonList = Annotated[ListName | None, BeforeValidator(lambda name: "" if name == UNCLEAR else name)]


@dataclass(frozen=True)
class NamedLists:
    """The lists in a batch that its preview marks as new or as shared."""

    new_lists: list[str]
    """The names of those that it would make."""
    shared: list[TodoList] = field(default_factory=list)
    """Those on which other people would see its items."""


class ProposeAdd(Proposal):
    """Add up to 50 todos or reminders."""

    permission = "todo:create:self"
    success = "Added to your todos"

    items: Items = ask("What should I add?")
    list: CommonList = ask("On which list?", default=None, description="For the items that name none.")

    def resolve(self, person: Person, todos: TodoReader) -> Found[NamedLists]:
        items = [_dated(item, number, person) for number, item in enumerate(self.items, 1)]
        fields = self._list_fields()
        lists = todos.lists() if fields else []
        old = [each.name for each in lists]
        new: builtins.list[str] = []
        chosen: dict[str | None, str] = {}
        for name, asked in fields.items():
            chosen[name] = choose_list(name, [*old, *new], field=asked, may_be_new=True)
            if (title := list_title(chosen[name])) not in (*old, *new):
                new.append(title)
        items = [item.model_copy(update={"list": chosen.get(item.list)}) for item in items]
        common = chosen.get(self.list) if any(not item.list for item in items) else None
        named = set(map(list_title, chosen.values()))
        target = NamedLists(new, [each for each in lists if each.readers and each.name in named])
        return Found(target, {"items": items, "list": common})

    def as_singles(self) -> Sequence[Single]:
        return [single for number, item in enumerate(self.items, 1) for single in item.singles(number)]

    def preview(self, person: Person, target: NamedLists) -> Preview:
        todos = [item.todo(person, self.list) for item in self.items]
        details = [_details(item, todo, target) for item, todo in zip(self.items, todos, strict=True)]
        if len(todos) == 1:
            title = "Reminder" if todos[0].time else "Todo"
            lines = {"Task": todos[0].description, "When": todos[0].when} | details[0]
        else:
            title = count(len(todos))
            lines = {
                str(number): "\n".join([todo.description, *(f"{label}: {value}" for label, value in shown.items())])
                for number, (todo, shown) in enumerate(zip(todos, details, strict=True), 1)
            }
        if self.list:
            lines["List of the others" if any(item.list for item in self.items) else "List"] = _list(self.list, target)
        return Preview(title, lines, min((todo.rings_at for todo in todos if todo.rings_at), default=None))

    def execute(self, person: Person, todos: OwnTodos) -> Receipt:
        added = [replace(todo, id=todos.add(todo)) for todo in (item.todo(person, self.list) for item in self.items)]
        lists = {todo.list for todo in added}
        lines = {f"#{todo.id}": _briefly(todo, with_list=len(lists) > 1) for todo in added}
        if len(lists) == 1 and (name := lists.pop()):
            lines["List"] = name
        return Receipt(lines, added[0].id, [undo_addition(added)])

    def _list_fields(self) -> dict[str, str]:
        """Return the field to ask about for each list that is named. One answer serves all the items that name it."""
        numbers: dict[str, builtins.list[str]] = {}
        for number, item in enumerate(self.items, 1):
            if item.list:
                numbers.setdefault(item.list, []).append(str(number))
        common = {self.list: "list"} if self.list and any(not item.list for item in self.items) else {}
        return {name: f"items.{','.join(each)}.list" for name, each in numbers.items()} | common


def _dated(item: Item, number: int, person: Person) -> Item:
    try:
        return item.dated(person)
    except Unclear as doubt:
        raise Unclear(doubt.reason, field=f"items.{number}.{doubt.field}") from None


def _details(item: Item, todo: Todo, target: NamedLists) -> dict[str, str]:
    """Return all that the item holds besides its words. The note comes last, so its lines cannot pass for others."""
    details = {}
    if item.date:
        start = f", from {item.date}" if todo.due != item.date else ""
        details["When"] = f"{todo.when}{start} ({todo.timezone}{'' if todo.time else ', date only'})"
        if not todo.repeat and todo.due_time != todo.time:
            passed = (f"{time:%H:%M}" for time in todo.series.times if todo.due_time and time < todo.due_time)
            details["Already past"] = ", ".join(passed)
    if item.list:
        details["List"] = _list(item.list, target)
    if item.important:
        details["Important"] = describe_mark(todo)
    return details | ({"Note": item.note} if item.note else {})


def _list(name: str, target: NamedLists) -> str:
    title = list_title(name)
    if title in target.new_lists:
        return f"{name} (new list)"
    return next((f"{name} (shared with {each.readers})" for each in target.shared if each.name == title), name)


def _briefly(todo: Todo, *, with_list: bool) -> str:
    details = [todo.when if todo.date else None, todo.list if with_list else None]
    return "\n".join(filter(None, [shorten(todo.description, BRIEF), *details]))
