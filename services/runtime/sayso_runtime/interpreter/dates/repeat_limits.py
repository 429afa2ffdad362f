"""Reads when a repeat starts and ends: "starting Monday", "until June", "5 times"."""

import re
from datetime import date, timedelta
from itertools import islice

from sayso import repeats
from sayso_runtime.interpreter.dates.mentions import find_mentions
from sayso_runtime.interpreter.dates.periods import read_period
from sayso_runtime.interpreter.dates.words import CARDINAL, DURATION, duration, number
from sayso_runtime.interpreter.wishes import Schedule, Vague
from sayso_runtime.interpreter.words import Span

_MOST_LIMITS = 4
_MOST_COUNTED = 31
_BOUND = re.compile(
    r"\b(?:(?P<start>(?:start(?:ing)?|beginning)(?: from| on| in)?|from)|until|till|through|ending(?: on| in)?) "
)
# These could as well belong to the errand ("knock 3 times"), so they count only beside the repeat or after a comma.
_LENGTH = re.compile(
    rf"(?P<comma>,)? ?\b(?:(?:for )?(?P<count>{CARDINAL}) times|for (?:the next )?{DURATION}"
    r"|(?P<exception>(?:except|but not|apart from|other than|excluding)\b(?:(?! to ).)*))(?!\w)"
)
_MOVING_HOLIDAY = re.compile(r" (?:on|at) (?:easter|thanksgiving|(?:good|black) friday)\b")
_END = re.compile(r";(?:COUNT|UNTIL)=.*")


def read_limits(folded: str, repeat: Schedule, beside: int, today: date) -> tuple[Schedule, list[Span]]:
    """Return the repeat with its limits, and where they stand. `beside` is where the repeat's own words end."""
    spans: list[Span] = []
    start, ends = repeat.date, list[str | None]()
    for bound in list(_BOUND.finditer(folded))[:_MOST_LIMITS]:
        rest = _BOUND.split(folded[bound.end() :], maxsplit=1)[0].rstrip()
        if not (words := next((rest[: each.end] for each in find_mentions(rest, today) if each.start == 0), "")):
            continue
        spans.append((bound.start(), bound.end() + len(words)))
        days = read_period(words, today)
        if days and isinstance(start, date) and not bound["start"] and days[1] < start:
            days = read_period(words, start)  # In "from Monday until Friday", it is the Friday after that Monday.
        if bound["start"]:
            start = max(days[0], today) if days else Vague.DATE
        else:
            ends.append(f";UNTIL={days[1]:%Y%m%d}" if days else None)
    for found in _LENGTH.finditer(folded, beside):
        is_beside = found.start() in (beside, *(end for _, end in spans))
        if is_beside or found["comma"] or found["exception"]:
            spans.append(found.span())
            ends.append(_length(found, start if isinstance(start, date) else today, repeat.repeat))
    rule = repeat.repeat
    moves_each_year = "YEARLY" in str(rule) and _MOVING_HOLIDAY.match(folded, beside)
    if None in ends or len(ends) > 1 or moves_each_year:
        rule = Vague.REPEAT
    elif ends and isinstance(rule, str):
        rule = f"{_END.sub('', rule)}{ends[0]}"
    return Schedule(start, repeat=rule), spans


def _length(found: re.Match[str], start: date, rule: object) -> str | None:
    if found["exception"]:
        return None
    if found["count"]:
        return f";COUNT={count}" if (count := number(found["count"])) else None
    try:
        until = f";UNTIL={start + duration(found['duration']) - timedelta(1):%Y%m%d}"
        days = list(islice(repeats.days(repeats.normalize(_END.sub("", str(rule)) + until), start), _MOST_COUNTED + 1))
    except (ValueError, OverflowError):
        return None
    # Today's time may have passed, and pills "for 3 days" must ring three times all the same.
    return f";COUNT={len(days)}" if start in days and len(days) <= _MOST_COUNTED else until
