"""The tokens that people's turns have cost, as `sayso status`, the console and the metrics show them.

A day is a day in UTC for everybody, so that no change of time zone starts a new one.
"""

import datetime
from dataclasses import dataclass

from sqlalchemy import BigInteger, ColumnElement, Connection, Date, cast, func, select, true

from sayso_shared.db.tables import people, token_use

TODAY = cast(func.timezone("UTC", func.now()), Date)


@dataclass(frozen=True)
class DayUse:
    """The tokens of one day."""

    day: datetime.date
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def total(self) -> int:
        return self.input_tokens + self.output_tokens


@dataclass(frozen=True)
class PersonUse:
    """One person's tokens in the whole period, and how today's stand against the limit."""

    person_id: int
    person: str
    input_tokens: int
    output_tokens: int
    today: int
    """Today's input and output together, which is what the limit counts."""
    at_limit: bool


@dataclass(frozen=True)
class TokenUse:
    """The tokens of a period that ends today."""

    daily_limit: int
    """Each person's limit. 0 is none."""
    days: list[DayUse]
    """Every day of the period, the oldest first."""
    people: list[PersonUse]
    """Everybody who used any: the most today first, and then the most in the period."""
    people_at_limit: int


def is_at_limit(tokens_today: int, daily_limit: int) -> bool:
    return 0 < daily_limit <= tokens_today


def read_token_use(connection: Connection, daily_limit: int, days: int, person_id: int | None = None) -> TokenUse:
    """Return the use in this many days, by everybody or by one person."""
    today = connection.execute(select(TODAY)).scalar_one()
    period = [today - datetime.timedelta(back) for back in reversed(range(days))]
    day, person = token_use.c.day, token_use.c.person_id
    wanted = day.between(period[0], today) & (person == person_id if person_id else true())
    sums = [_whole(func.sum(column)).label(column.name) for column in token_use.c["input_tokens", "output_tokens"]]
    by_day = {row.day: DayUse(*row) for row in connection.execute(select(day, *sums).where(wanted).group_by(day))}

    both = func.sum(token_use.c.input_tokens + token_use.c.output_tokens)
    used = select(person, *sums, _whole(both.filter(day == today)).label("today")).where(wanted).group_by(person)
    each = used.subquery()
    named = select(each, people.c.name.label("person")).join(people, people.c.id == each.c.person_id)
    ranked = named.order_by(each.c.today.desc(), (each.c.input_tokens + each.c.output_tokens).desc(), people.c.id)
    by_person = [
        PersonUse(at_limit=is_at_limit(row.today, daily_limit), **row._asdict()) for row in connection.execute(ranked)
    ]
    return TokenUse(
        daily_limit=daily_limit,
        days=[by_day.get(date, DayUse(date)) for date in period],
        people=by_person,
        people_at_limit=sum(use.at_limit for use in by_person),
    )


def list_heaviest(use: TokenUse, most: int) -> list[PersonUse]:
    """Return the first people, and beyond them any who are at the limit."""
    return use.people[: max(most, use.people_at_limit)]


def _whole(total: ColumnElement[int]) -> ColumnElement[int]:
    """Return a sum as a whole number. Postgres makes it a decimal, or NULL if there is nothing to add."""
    return cast(func.coalesce(total, 0), BigInteger)
