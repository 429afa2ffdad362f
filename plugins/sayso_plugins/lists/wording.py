"""The words that several of the plugin's messages share."""

BRIEF = 200
"""The most characters of a saved todo's description that a message repeats."""


def count(todos: int) -> str:
    return "1 todo" if todos == 1 else f"{todos} todos"
