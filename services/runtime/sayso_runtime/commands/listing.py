"""Reads the words after `/list`."""

import datetime
from typing import Any

from sayso.host import TodoReader


def read_list_words(words: str, today: datetime.date, todos: TodoReader) -> dict[str, Any]:
    """Return the input for words such as "milk", "tomorrow" or "done". "April" is a month only if no todo has it."""
    if todos.search(words=words.split(), limit=1)[0]:
        return {"text": words}
    # With a model, nothing else needs the interpreter, whose rules take time and memory to load.
    from sayso_runtime.interpreter.drafts import as_fields
    from sayso_runtime.interpreter.listings import read_listing
    from sayso_runtime.interpreter.wishes import ListWish

    listing = read_listing(f"todos {words}", today)
    return as_fields(listing) if isinstance(listing, ListWish) else {"text": words}
