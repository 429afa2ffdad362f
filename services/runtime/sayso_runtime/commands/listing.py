"""Reads the words after `/list`."""

import datetime
from typing import Any

from pydantic_core import to_jsonable_python

from sayso.host import TodoReader
from sayso.list_names import match_list

KINDS: dict[str, dict[str, Any]] = {
    "all": {},
    "done": {"done": True},
    "important": {"important": True},
    "no date": {"undated": True},
    "undated": {"undated": True},
}


def read_list_words(words: str, today: datetime.date, todos: TodoReader) -> dict[str, Any]:
    """Return the input for words such as "milk", "4", "shopping", "tomorrow" or "done last week".

    "April" is a month only if no list and no todo has it.
    """
    if name := match_list(words, [each.name for each in todos.lists()]):
        return {"list": name}
    if words.lower() in KINDS:
        return KINDS[words.lower()]
    if words.lstrip("#").isdecimal() or todos.search(words=words.split(), undated=True, limit=1)[0]:
        return {"text": words}
    # With a model, nothing else needs the interpreter, whose rules take time and memory to load.
    from sayso_runtime.interpreter.listings import read_filter

    return to_jsonable_python(read_filter(words, today)) or {"text": words}
