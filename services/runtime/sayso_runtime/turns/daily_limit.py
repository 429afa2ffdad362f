"""Each person's daily limit of tokens, and what they are told when they have met it."""

import datetime

from sayso_runtime.turns.kept import Kept
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_runtime.turns.turn import Turn
from sayso_shared.chat.messages import Message

LIMIT_MET = (
    "You have reached your daily limit for using the model, so I have not acted on that. "
    "It resets {when}, your time. I have kept your message: tap Try again then, or once an admin raises the limit.\n\n"
    "Meanwhile, commands such as /list, buttons and the web list still work, and your reminders still ring."
)


def keep_until_reset(turn: Turn, kept: Kept) -> TurnOutcome:
    """Return an outcome that explains the limit, and keeps the messages behind Try again."""
    outcome = kept.set_aside(turn)
    outcome.show_buttons(Message(text=LIMIT_MET.format(when=word_reset(turn))), [kept.button()])
    return outcome


def word_reset(turn: Turn) -> str:
    """Return when the next day starts in UTC, on the person's own clock."""
    tomorrow = turn.now.astimezone(datetime.UTC).date() + datetime.timedelta(days=1)
    reset = turn.local(datetime.datetime.combine(tomorrow, datetime.time(), datetime.UTC))
    if reset.time() == datetime.time():
        return "at midnight"
    return f"{'today' if reset.date() == turn.local(turn.now).date() else 'tomorrow'} at {reset:%H:%M}"
