"""Messages that are kept behind a button, so that a failure or a pause loses nothing that the person wrote."""

from dataclasses import replace

from pydantic import TypeAdapter

from sayso_runtime.turns.outcome import TurnOutcome
from sayso_runtime.turns.turn import Input, Turn
from sayso_shared.chat.messages import Message
from sayso_shared.chat.replies import Choice
from sayso_shared.records import record

PAUSED = "An admin has paused me. I have kept your message, and will answer it when they resume."


@record
class Kept:
    """Messages that wait behind a button: Try again, or Use this text."""

    messages: list[Input]
    unapplied_at: int
    """The revision of the last input that the turn which kept them answered."""
    unapplied_before: int
    """The chat's `unapplied` as it was before these messages."""
    meaning: str = ""
    """The meaning that the button gives them, if it answers the interpreter's question of what they mean."""

    def button(self, label: str = "Try again") -> Choice:
        """Return a button that has these messages read."""
        return Choice(label, "say", self)

    def set_aside(self, turn: Turn) -> TurnOutcome:
        """Return an outcome that leaves these messages unapplied. As they may be a correction, older previews wait."""
        return replace(TurnOutcome.of(turn, self.unapplied_at), unapplied=self.unapplied_at)

    def unapplied_after(self, turn: Turn) -> int:
        """Return the chat's `unapplied` once these messages are dealt with and no longer hold back older previews."""
        return self.unapplied_before if self.unapplied_at == turn.unapplied else turn.unapplied


read_kept = TypeAdapter(Kept).validate_python


def keep_until_resumed(switch: str, turn: Turn, kept: Kept) -> TurnOutcome:
    """Return an outcome whose button is pressed when the pause ends. Meanwhile, commands and other buttons work."""
    outcome = kept.set_aside(turn)
    offer_until_resumed(switch, outcome, kept.button())
    return outcome


def offer_until_resumed(switch: str, outcome: TurnOutcome, again: Choice) -> None:
    """Tell of the pause, with a button that is pressed for the person when it ends."""
    outcome.show_buttons(Message(text=PAUSED), [again])
    outcome.replies.presentations[-1] = replace(outcome.replies.presentations[-1], waits_for=switch)
