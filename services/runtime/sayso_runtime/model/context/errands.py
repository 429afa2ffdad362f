"""What a model is told in a turn that goes on with an errand."""

import re
from collections.abc import Sequence

from sayso_shared.chat.errands import Fate, Step

_FATES: dict[Fate, str] = {
    "done": "done",
    "left out": "not done, and the person chose to go on without it",
    "unknown": "it may or may not have happened",
}


def note_going_on(taken: Sequence[Step]) -> str:
    """Return the note that follows the person's request when it is put to the model again."""
    steps = "; ".join(f"{step.action} ({_FATES[step.fate]})" for step in taken)
    return (
        f"[That was their earlier request again, to go on with. Steps so far: {steps}. Repeat none of them. "
        "Take the next step that their own words ask for. If nothing is left, write only DONE.]"
    )


def says_done(text: str) -> bool:
    return re.fullmatch(r"\W*done\W*", text, re.IGNORECASE) is not None
