"""The `/inbox` command, whose message the digest sends too."""

import re
from zoneinfo import ZoneInfo

from sayso.text import shorten
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_runtime.turns.turn import Turn
from sayso_shared.chat.messages import Message
from sayso_shared.chat.replies import Choice, Replies
from sayso_shared.db.database import Database
from sayso_shared.requests.inbox import Listed, read_inbox

PAGE = 10
# With these, a full page of plain text fits one Telegram message.
LONGEST_GIST, LONGEST_NAMES = 120, 80
EMPTY = "No request waits for you, and none of yours is open."


def show_inbox(db: Database, turn: Turn, outcome: TurnOutcome, words: str) -> None:
    """Show the page whose number the words are, or else the first."""
    with db.begin() as connection:
        waiting, sent = read_inbox(connection, turn.person_id)
    if not (listed := [*waiting, *sent]):
        outcome.show(EMPTY)
        return
    page = int(words) if re.fullmatch("[1-9][0-9]{0,5}", words) else 1
    last_page = (len(listed) + PAGE - 1) // PAGE
    outcome.show(write_inbox(outcome.replies, listed, turn.timezone, min(page, last_page)))


def write_inbox(replies: Replies, listed: list[Listed], timezone: str, page: int = 1) -> Message:
    """Return one page of the requests, and add what its buttons stand for to `replies`.

    It holds other people's words, so it is said with no source, which keeps it from the model.
    """
    skip = PAGE * (page - 1)
    shown = listed[skip : skip + PAGE]
    fields: list[tuple[str, str]] = []
    choices = []
    for number, request in enumerate(shown, skip + 1):
        if (request.heading, "") not in fields:
            fields.append((request.heading, ""))
        until = request.expires_at.astimezone(ZoneInfo(timezone))
        about = f"{request.direction} {shorten(request.others, LONGEST_NAMES)}, until {until:%a} {until.day} {until:%b}"
        fields.append((f"{number}. {request.noun}", f"{shorten(request.gist, LONGEST_GIST)} ({about})"))
        choices.append(Choice(f"{request.verb.capitalize()} {number}", request.verb, request.id))
    if skip + PAGE < len(listed):
        choices.append(Choice("More", "command", ["inbox", str(page + 1)]))
    title = f"Your inbox ({skip + 1}-{skip + len(shown)} of {len(listed)})" if len(listed) > PAGE else "Your inbox"
    buttons = [button for choice in choices for button in replies.present([choice], None)]
    return Message(title, fields=fields, buttons=buttons, kind="answer")
