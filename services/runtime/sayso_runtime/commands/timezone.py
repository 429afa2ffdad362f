"""The `/timezone` command."""

from zoneinfo import ZoneInfo

from sqlalchemy import update

from sayso_runtime.turns.lease import under_lease
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_runtime.turns.turn import Turn
from sayso_shared.chat.messages import Message
from sayso_shared.chat.replies import Choice
from sayso_shared.chat.sights import COMMAND
from sayso_shared.db.database import Database
from sayso_shared.db.tables import people
from sayso_shared.people.zones import find_zone, list_meanings, suggest_zones


def show_or_set_timezone(db: Database, turn: Turn, outcome: TurnOutcome, words: str) -> None:
    zone = find_zone(words) if words else turn.timezone
    if zone is None:
        _offer_zones(outcome, words)
        return
    local = f"{zone}, where it is {turn.now.astimezone(ZoneInfo(zone)):%H:%M on %A}"
    if not words:
        outcome.show(f"Your time zone is {local}. To change it, name a city, like: /timezone Tokyo", COMMAND)
        return
    with under_lease(db, turn) as connection:
        connection.execute(update(people).where(people.c.id == turn.person_id).values(timezone=zone))
    outcome.show(f"Your time zone is now {local}.", COMMAND)


def _offer_zones(outcome: TurnOutcome, words: str) -> None:
    candidates = list_meanings(words)
    choices = [Choice(name, "command", ["timezone", name]) for name in candidates or suggest_zones(words)]
    if candidates:
        outcome.show_buttons(Message(text="That can mean more than one time zone. Which is yours?"), choices)
    elif choices:
        outcome.show_buttons(Message(text="I don't know that place. Did you mean one of these?"), choices)
    else:
        outcome.show("I don't know that place. Try a big city in your zone, like: /timezone Tokyo")
