"""Finds, among more todos than a model can be shown, those that share the rarest words with a message."""

import re

from sqlalchemy import ColumnElement, Float, Integer, case, cast, func, or_, select

from sayso.search import plain
from sayso_shared.db.database import Database
from sayso_shared.db.tables import visible_tasks
from sayso_shared.todos.store import has_words

STEM_LENGTH = 4
MOST_STEMS = 12
MOST_MATCHES = 10
NEWEST = 3
# Chinese and Japanese have no spaces, and most of their words have two characters.
WORD = re.compile(r"(?=([\u3040-\u9fff]{2}))|([^\W\u3040-\u9fff]{3,})")


def rank_todos(db: Database, person_id: int, words: str) -> list[int]:
    """Return the numbers of the open todos that best match the words, and then those of the newest."""
    is_open = visible_tasks.c.person_id == person_id, visible_tasks.c.status == "todo"
    queries = [select(visible_tasks.c.number).where(*is_open).order_by(visible_tasks.c.number.desc()).limit(NEWEST)]
    if stems := _stems(words):
        # A stem is worth one point, which the todos that have it share. So "the" counts for next to nothing.
        hits = [cast(_has(stem), Integer).label(f"stem_{n}") for n, stem in enumerate(stems)]
        # The offset keeps Postgres from trying each pattern once for every use of its column.
        tried = select(visible_tasks.c.number, *hits).where(*is_open).offset(0).subquery()
        columns = [tried.c[hit.name] for hit in hits]
        shares = [cast(hit, Float) / cast(func.greatest(func.sum(hit).over(), 1), Float) for hit in columns]
        score = sum(shares[1:], start=shares[0])
        best = select(tried.c.number).where(or_(*(hit > 0 for hit in columns)))
        queries.insert(0, best.order_by(score.desc(), tried.c.number.desc()).limit(MOST_MATCHES))
    with db.begin() as connection:
        return [number for query in queries for number in connection.scalars(query)]


def _has(stem: str) -> ColumnElement[bool]:
    """Return the condition that a todo has this stem. In ASCII it has only one spelling, which is quicker to find."""
    text = visible_tasks.c.description
    in_ascii = func.strpos(func.lower(text.collate("C")), plain(stem)) > 0
    return case((func.octet_length(text) == func.char_length(text), in_ascii), else_=has_words(text, [stem]))


def _stems(words: str) -> list[str]:
    """Return the starts of the longest words, so that "plumbing" finds "plumber"."""
    longest = sorted((pair or word for pair, word in WORD.findall(words.lower())), key=len, reverse=True)
    return list(dict.fromkeys(word[:STEM_LENGTH] for word in longest))[:MOST_STEMS]
