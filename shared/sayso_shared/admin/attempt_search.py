"""Turns what an admin types or pastes into a condition on attempts."""

import re
from uuid import UUID

from sqlalchemy import BigInteger, ColumnElement, Connection, and_, any_, func, literal, or_, select, true
from sqlalchemy.dialects.postgresql import ARRAY

from sayso_shared.db.tables import attempts, people
from sayso_shared.errors import PlainError
from sayso_shared.text import storable
from sayso_shared.todos.store import has_words

MOST_WORDS = 20
# This is `marker_of` in SQL: the last 8 bytes of the id, as 16 hexadecimal digits.
REFERENCE = func.encode(func.substr(func.uuid_send(attempts.c.id), 9), "hex")

_ID = re.compile(r"\b[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}\b")
_WHOLE_REFERENCE = re.compile(r"\b[0-9a-f]{16}\b")
_PART_OF_REFERENCE = re.compile("[0-9a-f]{4,16}")  # Fewer digits would match attempts by chance.
_LABEL = re.compile(r"\bref(?:erence)?[\W_]*(?=[0-9a-f]{4,16}\b)")
_PUNCTUATION = ".,;:!?#*`'\"()[]<>…“”«»"


def read_words(search: str) -> list[str]:
    """Return the words of a search in lower case, without punctuation or the label "ref".

    A whole id or reference stands for all of the search, so that the message around it can be pasted too.
    """
    text = _LABEL.sub("", storable(search).lower())
    if whole := _ID.search(text) or _WHOLE_REFERENCE.search(text):
        return [whole[0]]
    words = [word.strip(_PUNCTUATION) or word for word in text.split()]
    if len(words) > MOST_WORDS:
        raise PlainError(f"Search for a reference, or for at most {MOST_WORDS} words.")
    return words


def matches(connection: Connection, search: str) -> ColumnElement[bool]:
    """Return the condition that each word of the search is an attempt's reference, plugin, action or person."""
    return and_(true(), *(_matches_word(connection, word) for word in read_words(search)))


def _matches_word(connection: Connection, word: str) -> ColumnElement[bool]:
    if _ID.fullmatch(word):
        return attempts.c.id == UUID(word)
    plugin, dot, action = word.partition(".")
    is_plugin = attempts.c.plugin == plugin
    ways: list[ColumnElement[bool]] = [
        is_plugin & (attempts.c.action == action) if dot else is_plugin | (attempts.c.action == word)
    ]
    # Read first, so that Postgres can tell a person with few attempts from one with many, and plan for that.
    if named := connection.scalars(select(people.c.id).where(has_words(people.c.name, [word]))).all():
        ways.append(attempts.c.person_id == any_(literal(named, ARRAY(BigInteger))))
    if _PART_OF_REFERENCE.fullmatch(word):
        ways.append(REFERENCE.contains(word))
    return or_(*ways)
