"""Checks a person's details, and gives each its one stored spelling. It needs no database."""

import unicodedata
from dataclasses import dataclass

from sayso_shared.errors import PlainError
from sayso_shared.people.zones import check_zone

ROLES = ("operator", "admin")
LONGEST_NAME = 100
LARGEST_TELEGRAM_ID = 2**52 - 1
JOINERS = "\u200c\u200d"  # Invisible, but Persian and Indic spelling need them.


@dataclass(frozen=True)
class PersonDetails:
    """What an admin says about a person. Make one with `check_details`. None leaves a value as it is."""

    name: str
    telegram_id: int | None
    role: str | None
    timezone: str | None


def check_details(name: str, telegram_id: int | None, role: str | None, timezone: str | None) -> PersonDetails:
    """Return the details in their stored spelling, or raise a PlainError about the first that cannot be stored."""
    if telegram_id is not None and not 0 < telegram_id <= LARGEST_TELEGRAM_ID:
        raise PlainError("A Telegram id must be a person's, which is a positive number of at most 16 digits.")
    if role is not None and role.lower() not in ROLES:
        raise PlainError("A role must be operator or admin.")
    return PersonDetails(
        check_name(name), telegram_id, role and role.lower(), None if timezone is None else check_zone(timezone)
    )


def check_name(name: str) -> str:
    """Return a name in its stored spelling, or raise a PlainError."""
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    if not 1 <= len(name.strip(JOINERS)) <= len(name) <= LONGEST_NAME:
        raise PlainError(f"A name must have 1 to {LONGEST_NAME} characters.")
    if any(unicodedata.category(letter) in ("Cc", "Cf", "Cs") and letter not in JOINERS for letter in name):
        raise PlainError("A name must have no control or invisible characters.")
    return name
