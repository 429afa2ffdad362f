"""What the mark for important does to a reminder."""

from sayso.todos import Todo

RING_AGAIN_MINUTES = 10
MOST_RINGS_AGAIN = 3


def describe_mark(todo: Todo) -> str:
    """Return what a preview says of whether the todo is important, with what that means for its rings."""
    if not todo.important:
        return "No"
    if todo.time is None:
        return "Yes"
    return f"Yes, so it rings again every {RING_AGAIN_MINUTES} minutes until you answer, up to {MOST_RINGS_AGAIN} times"
