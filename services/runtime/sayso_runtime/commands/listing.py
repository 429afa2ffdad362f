"""The words after `/list`."""

import datetime
from typing import Any

from sayso.host import TodoReader


def read_list_words(words: str, today: datetime.date, todos: TodoReader) -> dict[str, Any]:
    """The input for `/list milk`, `/list tomorrow` or `/list done`. "April" is a month only if no todo has the word."""
    if todos.search(words=words.split(), limit=1)[0]:
        return {"text": words}
    # Its rules take time and memory to load.
    from sayso_runtime.interpreter.drafts import as_fields
    from sayso_runtime.interpreter.listings import read_listing
    from sayso_runtime.interpreter.wishes import ListWish

    listing = read_listing(f"todos {words}", today)
    return as_fields(listing) if isinstance(listing, ListWish) else {"text": words}
