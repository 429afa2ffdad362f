"""Reads words as a stretch of days: "next week", "June", "Friday"."""

import re
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from sayso_runtime.interpreter.dates.mentions import find_mentions
from sayso_runtime.interpreter.dates.words import DURATION, MONTH, duration, number

_CALENDAR = re.compile(r"(?:the end of )?(?:the )?(?:(?P<which>this|next|last) )?(?P<unit>week ?end|week|month|year)")
_NAMED_MONTH = re.compile(rf"(?:this )?(?P<month>{MONTH})(?: (?P<year>20[0-9]{{2}}))?")
_AHEAD = re.compile(rf"(?:the )?(?:next|coming) {DURATION}")


def read_period(folded: str, today: date) -> tuple[date, date] | None:
    """Return the first and last day of a period, if the words name one and nothing else."""
    if found := _CALENDAR.fullmatch(folded):
        return _calendar_period(found["unit"], {"next": 1, "last": -1}.get(found["which"], 0), today)
    if found := _NAMED_MONTH.fullmatch(folded):
        month = number(found["month"])
        first = date(int(found["year"] or today.year + (month < today.month)), month, 1)
        return first, first + relativedelta(day=31)
    if found := _AHEAD.fullmatch(folded):
        return today, today + duration(found["duration"])
    for mention in find_mentions(folded, today):
        if (mention.start, mention.end) == (0, len(folded)) and isinstance(mention.when, date):
            return mention.when, mention.when
    return None


def _calendar_period(unit: str, step: int, today: date) -> tuple[date, date]:
    if unit == "year":
        return date(today.year + step, 1, 1), date(today.year + step, 12, 31)
    if unit == "month":
        return today + relativedelta(months=step, day=1), today + relativedelta(months=step, day=31)
    monday = today + timedelta(weeks=step, days=-today.weekday())
    return monday + timedelta(0 if unit == "week" else 5), monday + timedelta(6)
