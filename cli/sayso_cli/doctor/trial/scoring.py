"""Compares what a conversation led to with what its script asks for."""

import re
from collections.abc import Iterator, Mapping, Sequence

from sayso.text import shorten
from sayso.todos import Todo
from sayso_cli.doctor.trial.chat import Seen
from sayso_cli.doctor.trial.scripts import ANYTHING, NOTHING, Fact, Script, ScriptStep, Wanted

Facts = dict[Fact, str]

LONGEST_QUOTE = 120
# What a new todo must not have unless its script says so.
PLAIN: Wanted = dict.fromkeys(("date", "time", "repeat", "done"), re.compile(NOTHING))


def find_faults_shown(step: ScriptStep, shown: Sequence[Seen]) -> Iterator[str]:
    """Yield each way in which the replies to a step are not what it asks for."""
    text = "\n".join(seen.text for seen in shown)
    quote = shorten(" ".join(text.split()), LONGEST_QUOTE)
    for pattern in step.shows:
        if not pattern.search(text):
            yield f"did not show {_spell(pattern)}, but: {quote}"
    for pattern in step.hides:
        if found := pattern.search(text):
            yield f'showed "{found[0]}": {quote}'
    if step.only_words and any(seen.message.buttons for seen in shown):
        yield f"did not just answer: {quote}"


def find_faults_stored(script: Script, before: Mapping[int, Todo], after: Mapping[int, Todo]) -> Iterator[str]:
    """Yield each way in which the todos at the end are not what the script asks for."""
    for number, todo in before.items():
        name = f'"{todo.description}"'
        if (number in script.deleted) == (number in after):
            yield f"{name} was {'not ' if number in after else ''}deleted"
        elif number in after:
            wanted, was = script.changed.get(number, {}), _facts(todo)
            for fact, value in _facts(after[number]).items():
                if not (wanted[fact].search(value) if fact in wanted else value == was[fact]):
                    right = _spell(wanted[fact]) if fact in wanted else was[fact]
                    yield f"{name} has {fact} = {value or 'none'}, not {right or 'none'}"
    yield from _find_faults_added(script.added, [todo for number, todo in after.items() if number not in before])


def find_faults_handed(script: Script, theirs: Sequence[Todo]) -> Iterator[str]:
    """Yield each way in which the other people's todos at the end are not what the script asks for."""
    return (f"for the others, {fault}" for fault in _find_faults_added(script.theirs, theirs))


def _find_faults_added(added: Sequence[Wanted], todos: Sequence[Todo]) -> Iterator[str]:
    # One reminder with two times is as good as two with one each.
    new: list[Facts] = [{**_facts(todo), "time": time} for todo in todos for time in _facts(todo)["time"].split(" ")]
    missing, surplus = _pair_off(added, new)
    if missing or surplus:
        lacks = "; ".join(_list({fact: _spell(each) for fact, each in wanted.items()}) for wanted in missing)
        has = "; ".join(map(_list, surplus))
        yield f"added {has or 'nothing'} instead of {lacks}" if lacks else f"added {has}, which nobody asked for"


def _pair_off(wanted: Sequence[Wanted], new: Sequence[Facts]) -> tuple[list[Wanted], list[Facts]]:
    """Give each wanted todo the first new one that fits it, and return what is left of both."""
    missing, surplus = [], list(new)
    for each in wanted:
        fitting = (facts for facts in surplus if all(p.search(facts[fact]) for fact, p in (PLAIN | each).items()))
        if found := next(fitting, None):
            surplus.remove(found)
        else:
            missing.append(each)
    return missing, surplus


def _facts(todo: Todo) -> Facts:
    return {
        "description": todo.description,
        "date": str(todo.due or ""),
        "time": " ".join(f"{time:%H:%M}" for time in (todo.time, *todo.later_times) if time),
        "repeat": todo.repeat or "",
        "list": todo.list or "",
        "note": todo.note or "",
        "important": "yes" if todo.important else "",
        "done": "yes" if todo.done else "",
    }


def _list(facts: Facts) -> str:
    named = (value if fact == "description" else f"{fact} {value}" for fact, value in facts.items() if value)
    return f"({', '.join(shorten(' '.join(each.split()), LONGEST_QUOTE) for each in named)})"


def _spell(pattern: re.Pattern[str]) -> str:
    """Return a pattern as a report names it."""
    return {NOTHING: "", ANYTHING: "yes"}.get(pattern.pattern, pattern.pattern)
