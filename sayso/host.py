"""What Sayso can do for an action. A method asks for one of these by annotating a parameter with it."""

import datetime
from typing import Protocol


class OwnTodos(Protocol):
    """Adds to the todos of the person who approved. It cannot list, change or delete."""

    def create(self, description: str, date: datetime.date) -> str:
        """Return the new todo's id. The todo is stored together with the action's result, or not at all."""
        ...
