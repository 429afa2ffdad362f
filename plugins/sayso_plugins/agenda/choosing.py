"""How a proposal's input chooses its todos: by name, or by what they have in common."""

import datetime
from itertools import islice
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field

from sayso import (
    Day,
    Found,
    Line,
    ListName,
    Operation,
    Person,
    Proposal,
    Refused,
    Todo,
    TodoReader,
    Unclear,
    ask,
    choose_list,
    shorten,
)
from sayso_plugins.agenda.finding import MOST_CHOICES, MOST_TODOS, TOO_MANY, Finder, search_all, search_words
from sayso_plugins.agenda.numbers import read_numbers, write_numbers
from sayso_plugins.agenda.targets import Selection, Target, naming, todos_of

# Long enough for the numbers of as many todos as a proposal holds.
Name = Annotated[
    Line, Field(max_length=12 * MOST_TODOS), BeforeValidator(lambda value: str(value) if type(value) is int else value)
]
WHICH = "Which todo? Give its number or a few of its words."


class Choosing(Proposal):
    # The base of the proposals about saved todos. It has no docstring, since an action's goes to the model.
    # Whatever chose the todos, the stored input names them by number in `todo` alone. So no others can join them later,
    # and any other field that chooses todos comes from a correction.
    permission = "todo:update:self"
    operation: ClassVar[Operation] = "update"
    among_done: ClassVar[bool | None] = False  # Whether the todos must be done, or open. None takes either.

    todo: Name | None = ask(WHICH, default=None)
    todos: list[Name] | None = ask(WHICH, default=None)
    overdue: bool | None = None
    due: Day | None = ask("Those that are due on which day?", default=None)
    in_list: ListName | None = ask("Those on which list?", default=None)
    everything: bool | None = None
    also: list[Name] | None = ask("Which others?", default=None)
    but: list[Name] | None = ask("Which should I leave out?", default=None)

    def resolve(self, person: Person, todos: TodoReader) -> Found[Target]:
        filters = self._filters(person, todos)
        names = self.todos or ([self.todo] if self.todo else [])
        is_filtered = bool(filters or self.everything)
        if is_filtered and not self.todos and self.todo and self.todo.startswith("#"):
            names = []  # The filter corrects an earlier choice.
        elif self.everything and len(names) == 1 and not read_numbers(names[0]):
            filters, names = filters | {"words": search_words(names[0])}, []
        if not (names or is_filtered or self.also):
            raise Unclear(field="todo")

        finder = Finder(todos, self._among_done())
        if is_filtered and not names:
            matching = search_all(todos, done=bool(finder.among_done), undated=True, **filters)
            finder.found = {todo.number: todo for todo in matching}
        finder.find(names, filters)
        finder.find(self.also or (), {})
        if finder.doubts:
            raise self._which_one(finder)
        chosen = finder.found
        if names and len(chosen) > MOST_TODOS:
            raise Refused(TOO_MANY)
        spared = self._spared(todos, list(chosen.values()))
        kept = [todo for number, todo in chosen.items() if number not in spared]
        if not kept:
            if spared:
                raise Refused("That leaves no todo.")
            refusal = Refused(self._explain_none(finder, filters, is_named=bool(names)))
            raise refusal if finder.settled else refusal.quoting(shorten(_unknown(finder), 500))

        left_out = _left_out(finder)
        target = kept[0] if names and len(kept) == 1 and not left_out else self._select(person, kept, left_out)
        return Found(target, dict.fromkeys(self._choosers()) | naming(todos_of(target)))

    def _among_done(self) -> bool | None:
        return self.among_done

    def _affects(self, person: Person, todo: Todo) -> bool:
        """Return whether the proposal would do anything to this todo, as one of several."""
        return True

    def _choosers(self) -> list[str]:
        """Return the names of the fields that choose todos."""
        return list(Choosing.model_fields)

    def _filters(self, person: Person, todos: TodoReader) -> dict[str, Any]:
        """Return the arguments of `TodoReader.search` that the input's filters stand for."""
        filters: dict[str, Any] = {}
        if self.overdue:  # With a day, it means all that is due by then.
            filters["end"] = self.due or person.today - datetime.timedelta(1)
        elif self.due:
            filters |= {"start": self.due, "end": self.due}
        if self.in_list:
            filters["list"] = choose_list(self.in_list, [each.name for each in todos.lists()], field="in_list")
        return filters

    def _spared(self, reader: TodoReader, chosen: list[Todo]) -> set[int]:
        """Return the numbers of the chosen todos that `but` names. Words spare every todo that has them."""
        if len(self.but or ()) > MOST_TODOS:
            raise Refused(TOO_MANY)
        spared: set[int] = set()
        for name in self.but or ():
            spans = read_numbers(name)
            named = {todo.number for todo in chosen if any(todo.number in span for span in spans)}
            if not named:
                matching = search_all(reader, words=search_words(name), done=self._among_done(), undated=True)
                named = {todo.number for todo in matching} & {todo.number for todo in chosen}
            if not named:
                raise Refused("One that you want left out is not among them. Give its number.").quoting(name)
            spared |= named
        return spared

    def _select(self, person: Person, todos: list[Todo], left_out: dict[str, str]) -> Selection:
        """Return a selection of as many of the todos as fit."""
        if len(todos) <= MOST_TODOS:
            return Selection(todos, left_out)
        # Without those that would stay as they are, the same request reaches the next ones.
        rest = iter(todos)
        first = list(islice((todo for todo in rest if self._affects(person, todo)), MOST_TODOS))
        more = len(list(rest))
        request = self.model_dump(mode="json", exclude_none=True) if more else {}
        return Selection(first or todos[:MOST_TODOS], left_out, more, request)

    def _which_one(self, finder: Finder) -> Unclear:
        """Return the question about the first name that several todos match. The draft keeps the other names."""
        doubt, *later = finder.doubts
        numbers = write_numbers([*finder.found, *finder.settled, *finder.unknown_numbers])
        others = [name for name in (numbers, *(each.name for each in later), *finder.unknown_words) if name]
        choices = as_choices(doubt.matches)
        reason = f"{doubt.total} todos match{' one of those names, and I have kept the rest' if others else ''}."
        advice = " Tap it, or give more of its words." if doubt.total > MOST_CHOICES else ""
        known = dict.fromkeys(self._choosers()) | {"also": others or None, "but": self.but}
        return Unclear(f"{reason}{advice} Which one?", field="todo", choices=choices, input=known)

    def _explain_none(self, finder: Finder, filters: dict[str, Any], *, is_named: bool) -> str:
        """Return the sentence that says why no todo was chosen."""
        if finder.settled:
            verb = "is" if len(finder.settled) == 1 else "are"
            return f"{write_numbers(finder.settled)} {verb} already {'open' if finder.among_done else 'done'}."
        if is_named:
            return f"I found no such {'finished ' if finder.among_done else ''}todo. /list shows the open ones."
        if self.overdue and not self.due and len(filters) == 1 and not finder.among_done:
            return "Nothing is overdue."
        return f"You have no {'finished' if finder.among_done else 'open'} todos{' like that' if filters else ''}."


def as_choices(todos: list[Todo]) -> dict[str, str]:
    """Return the buttons by which a person picks one of these todos. Those that read alike get their day and list."""
    todos = todos[:MOST_CHOICES]
    names = [shorten(todo.description, 30) for todo in todos]
    read = [name.casefold() for name in names]
    choices = {}
    for todo, name in zip(todos, names, strict=True):
        day = f"{todo.due.day} {todo.due:%b}" if todo.due else None
        facts = [day, f"{todo.due_time:%H:%M}" if todo.due_time else None, todo.list]
        if read.count(name.casefold()) > 1 and any(facts):
            name = f"{shorten(name, 12)} ({shorten(' '.join(filter(None, facts)), 19)})"
        choices[f"#{todo.number} {name}"] = f"#{todo.number}"
    return choices


def _unknown(finder: Finder) -> str:
    """Return the numbers and words that no todo has."""
    unknown = [write_numbers(finder.unknown_numbers), *(shorten(words, 60) for words in finder.unknown_words)]
    return ", ".join(filter(None, unknown))


def _left_out(finder: Finder) -> dict[str, str]:
    """Return the lines of a preview that name the todos which were not found, or need no change."""
    lines = {
        "Not found": _unknown(finder),
        f"Already {'open' if finder.among_done else 'done'}": write_numbers(finder.settled),
    }
    return {label: value for label, value in lines.items() if value}
