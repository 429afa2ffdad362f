"""Shows the person's lists, or what is on one."""

from collections.abc import Sequence

from pydantic import Field

from sayso import (
    Answer,
    ListName,
    Person,
    Read,
    Shortcut,
    Todo,
    TodoList,
    TodoReader,
    ask,
    match_list,
    shorten,
    similar_lists,
)
from sayso_plugins.lists.wording import BRIEF, count

PAGE = 20


class Show(Read):
    """Show what is on a list. Without one, show which lists there are."""

    permission = "todo:read:self"
    command = "lists"

    list: ListName | None = ask("Which list?", default=None)
    page: int | None = Field(default=None, ge=1, le=100_000)

    def answer(self, person: Person, todos: TodoReader) -> Answer:
        lists, skip = todos.lists(), PAGE * ((self.page or 1) - 1)
        if not lists:
            return Answer("", text="You have no lists yet. To start one, write: Put milk on the shopping list")
        if not self.list:
            page = lists[skip : skip + PAGE]
            return Answer("Your lists", _counts(page), shortcuts=[*_openers(page), *self._more(len(lists))])
        names = [each.name for each in lists]
        if not (name := match_list(self.list, names)):
            offered = [each for each in lists if each.name in similar_lists(self.list, names)] or lists[:PAGE]
            text = "No list has that name. Which do you mean?"
            return Answer("Your lists", _counts(offered), text, _openers(offered))
        found, total = todos.search(list=name, undated=True, skip=skip, limit=PAGE)
        title = f"Your list ({skip + 1}-{skip + len(found)} of {total})" if found and total > PAGE else "Your list"
        lines = [("List", lists[names.index(name)].label)]
        lines += [(f"#{todo.number}", _line(todo, person)) for todo in found]
        return Answer(
            title, lines, "" if total else "Nothing is open on it.", [*map(_done_button, found), *self._more(total)]
        )

    def _more(self, total: int) -> Sequence[Shortcut]:
        page, query = self.page or 1, self.model_dump(mode="json", exclude_none=True)
        return [Shortcut("More", "show", query | {"page": page + 1})] if page * PAGE < total else []


def _counts(lists: Sequence[TodoList]) -> list[tuple[str, str]]:
    return [(count(each.open_count) if each.open_count else "Empty", each.label) for each in lists]


def _openers(lists: Sequence[TodoList]) -> list[Shortcut]:
    return [Shortcut(shorten(each.name, 30), "show", {"list": each.name}) for each in lists]


def _done_button(todo: Todo) -> Shortcut:
    return Shortcut(f"Done #{todo.number}", "agenda.propose_complete", {"todo": f"#{todo.number}"}, todo)


def _line(todo: Todo, person: Person) -> str:
    when = todo.date and todo.when_for(person.timezone)
    details = [when, todo.important and "Important", todo.note and shorten(todo.note, BRIEF)]
    words = shorten(todo.description, BRIEF) + (f" (added by {todo.added_by})" if todo.added_by else "")
    return "\n".join([words, *(detail for detail in details if detail)])
