"""The ways of saying how often in English, each with its RRULE."""

import re
from datetime import timedelta

from dateutil.relativedelta import weekday

from sayso.repeats import SUPPORTED
from sayso_runtime.interpreter.dates.reading import Reading
from sayso_runtime.interpreter.dates.repeat_limits import read_limits
from sayso_runtime.interpreter.dates.words import CARDINAL, CARRIES_ON, DAY_PART, MONTH, ORDINAL, WEEKDAY, number
from sayso_runtime.interpreter.wishes import Schedule, Vague
from sayso_runtime.interpreter.words import DETERMINER, one_of

_UNITS = {"week": ("WEEKLY", 1), "fortnight": ("WEEKLY", 2), "month": ("MONTHLY", 1), "quarter": ("MONTHLY", 3)}
_UNITS |= dict.fromkeys(("day", "morning", "afternoon", "evening", "night"), ("DAILY", 1)) | {"year": ("YEARLY", 1)}
_ADVERBS = {f"{unit}ly": unit for unit in ("night", "week", "fortnight", "month", "quarter", "year")}
_ADVERBS |= {"daily": "day", "everyday": "day", "annually": "year"}

_EVERY = rf"(?:every|each) (?:single )?(?:(?P<interval>other|{CARDINAL}|{ORDINAL}) )??"
_HOW_OFTEN = rf"(?:(?:(?:once )?{_EVERY}|once (?:a|per) )(?P<unit>{one_of(_UNITS)})s?|(?P<adverb>{one_of(_ADVERBS)}))"
_WORKDAY = r"(?:week|work|working|business) ?day"
_DAY_NAME = rf"(?:{WEEKDAY}|{_WORKDAY}|weekend)"
_AND = r"(?:,? and |, ?| ?[&/] ?)"
_THROUGH = r"(?: ?- ?| (?:to|through|thru) )"
_PART = rf"(?: {DAY_PART}s?)?"
_WEEKDAYS = rf"(?P<weekdays>{_DAY_NAME}s?(?:(?:{_AND}|{_THROUGH}| )(?:every |on )?{_DAY_NAME}s?){{0,6}}){_PART}"
_MONTH_DAY = rf"(?:{ORDINAL}|last)(?: day)?"
_WHICH_DAYS = (
    rf"(?:(?:the )?(?:(?P<place>{ORDINAL}|last) (?P<kind>{WEEKDAY}|{_WORKDAY})"
    rf"|(?P<days>{_MONTH_DAY}(?:{_AND}(?:the )?{_MONTH_DAY}){{0,30}}|end|[0-9]{{1,2}}(?= {MONTH}\b)))"
    rf"(?: (?:of |in )?(?P<month>{MONTH})\b| (?P<of_month>(?:of|in) (?:the|a) month))?"
    rf"|(?P<month_first>{MONTH}) (?:the )?(?P<day>{ORDINAL}|[0-9]{{1,2}})|{_WEEKDAYS})"
)
_UNSUPPORTED = (
    rf"(?:every|each) (?:other |{CARDINAL} ?|half(?: an)? )?(?:hour|hr|minute|min|second(?! \w))s?"
    r"|every (?:now and (?:then|again)|so often)"
    rf"|every (?:{MONTH}|spring|summer|autumn|fall|winter|easter|christmas|thanksgiving|term|semester|season)"
    rf"|(?:every|each) (?:(?:school|pay|bin|wk) ?(?:day|night)|(?:lunch|tea|bed|meal)time)"
    rf"|(?:twice|(?:{CARDINAL}|several|a few)(?: times|x))"
    rf" (?:(?:a|an|per|every|each) (?:hour|{one_of(_UNITS)})|daily|weekly)"
    rf"|(?<!every )(?:on )?(?:the )?(?:{ORDINAL}|last)(?:{_AND}| or )(?:the )?(?:{ORDINAL}|last) {WEEKDAY}s?"
    r"(?: of (?:the|every|each) month)?"
    r"|(?P<adverb>hourly|bi-?(?:weekly|monthly))"
)
_PHRASES = [
    re.compile(rf"(?<![\w/@#.-])(?:{pattern})(?![\w'/-])")
    for pattern in (
        _UNSUPPORTED,
        _HOW_OFTEN,
        rf"{_HOW_OFTEN},? (?:on |at |from (?={WEEKDAY}{_THROUGH}{WEEKDAY}))?{_WHICH_DAYS}",
        rf"(?:on |at )?{_WHICH_DAYS},? (?:of |in )?{_HOW_OFTEN}",
        rf"{_EVERY}{_WHICH_DAYS}",
        rf"(?<!this )(?<!next )(?:on )?(?=(?:{WEEKDAY}(?<!day)(?:{_AND}| )){{2}}{WEEKDAY}\b){_WEEKDAYS}",
        rf"(?:on |at )?(?={_DAY_NAME}(?:s|{_PART}s)\b(?<=[ydgnt]s)){_WEEKDAYS}",
        rf"(?:(?:(?:on|for|each of) )?(?:the )?(?:next|coming)|for|on|(?=\w+ \w+ in a row)) ?(?P<times>{CARDINAL}) "
        rf"(?={_DAY_NAME}{_PART}s){_WEEKDAYS}(?: in a row)?",
        rf"(?:on )?(?:the )?(?P<place>{ORDINAL}|last) (?P<kind>{WEEKDAY}|{_WORKDAY}) (?P<of_month>of the month)",
    )
]
_DESCRIBED = re.compile(rf"\b(?:{DETERMINER}|about) $")
_COUNTED = re.compile(rf"(?:\bin {CARDINAL} {_DAY_NAME}s|{CARDINAL} {_DAY_NAME}s(?= from (?:now|today)\b))")
_MAY_DESCRIBE = re.compile(rf"(?:ly|everyday|{ORDINAL}|last)$|^{_DAY_NAME}s$")
_NOUN_FOLLOWS = re.compile(rf" (?!(?:{CARRIES_ON}|{CARDINAL} times)\b)\w")


def find_repeats(folded: str) -> list[re.Match[str]]:
    """Return where the text says how often, by the longest phrases that do not overlap."""
    found = [match for phrase in _PHRASES for match in phrase.finditer(folded) if _is_repeat(match)]
    chosen: list[re.Match[str]] = []
    for match in sorted(found, key=lambda match: (match.start(), -match.end())):
        if not chosen or match.start() >= chosen[-1].end():
            chosen.append(match)
    return chosen


def take_repeat(reading: Reading) -> None:
    """Take out the repeat, with its start and end. It is vague if no rule can hold it, or if it is one of several."""
    if not (found := find_repeats(reading.folded)):
        return
    rules = {Vague.REPEAT if match.re is _PHRASES[0] else _rule(match.groupdict()) for match in found}
    rule, today = rules.pop() if len(rules) == 1 else Vague.REPEAT, reading.background.today
    start = today + timedelta(1) if "COUNT" in str(rule) else None  # Today is not one of "the next 4 Saturdays".
    repeat, limits = read_limits(reading.folded, Schedule(start, repeat=rule), found[-1].end(), today)
    reading.take([match.span() for match in found] + limits, date=repeat.date, repeat=repeat.repeat)


def on_weekday(rule: str, folded: str, *, keeps_own: bool = False) -> str:
    """Move a weekly rule to the weekday that the text names, if it names one, or add that to its own."""
    named, kept = re.search(rf"\b{WEEKDAY}(?=s?\b)", folded), r"\1," if keeps_own else ""
    return re.sub("BYDAY=([A-Z,]+)", f"BYDAY={kept}{_codes(named[0])}", rule) if named and "WEEKLY" in rule else rule


def _is_repeat(match: re.Match[str]) -> bool:
    """Return whether a match says how often, as none does in "the weekly report" or "in three working days"."""
    folded, (start, end) = match.string, match.span()
    if _DESCRIBED.search(folded, max(0, start - 10), start):
        return False
    if any(counted.start() < start < counted.end() for counted in _COUNTED.finditer(folded)):
        return False
    return not (_MAY_DESCRIBE.search(match[0]) and _NOUN_FOLLOWS.match(folded, end))


def _rule(said: dict[str, str | None]) -> str | Vague:
    implied, parts = _which_days(said)
    unit = said.get("unit") or _ADVERBS.get(said.get("adverb") or "")
    frequency, step = _UNITS[unit] if unit else (implied, 1)
    count = said.get("interval") or "1"
    interval = step * (2 if count == "other" else number(count))
    if (frequency, interval, implied) == ("DAILY", 1, "WEEKLY") and "," in parts:  # "Every day, Monday to Friday".
        frequency = implied
    # "Every second Tuesday" is fortnightly to some and monthly to others.
    is_two_way = bool(said.get("place")) and not (unit or said.get("of_month") or said.get("month"))
    if times := said.get("times"):  # "The next 4 Saturdays". Of several days, or of weekends, it may count weeks.
        is_two_way = not re.fullmatch(rf"(?:{WEEKDAY}|{_WORKDAY})s?", said["weekdays"] or "")
        parts += f";COUNT={number(times)}"
    rule = f"FREQ={frequency}{f';INTERVAL={interval}' if interval != 1 else ''}{parts}"
    return rule if SUPPORTED.fullmatch(rule) and implied in ("", frequency) and not is_two_way else Vague.REPEAT


def _which_days(said: dict[str, str | None]) -> tuple[str, str]:
    """Return the frequency that the named days call for and their part of the rule."""
    if weekdays := said.get("weekdays"):
        return "WEEKLY", f";BYDAY={_codes(weekdays)}"
    if (place := said.get("place")) and (kind := said.get("kind")):
        nth, codes = -1 if place == "last" else number(place), _codes(kind)
        parts = f";BYDAY={codes};BYSETPOS={nth}" if "," in codes else f";BYDAY={nth}{codes}"
    elif named := said.get("days") or said.get("day"):
        words = re.findall(rf"last|end|{ORDINAL}|[0-9]+", named)
        days = [-1 if word in ("last", "end") else number(word) for word in words]
        parts = f";BYMONTHDAY={','.join(map(str, days))}"
    else:
        return "", ""
    month = said.get("month") or said.get("month_first")
    return ("YEARLY", f";BYMONTH={number(month)}{parts}") if month else ("MONTHLY", parts)


def _codes(words: str) -> str:
    days: list[int] = []
    for through, name in re.findall(rf"({_THROUGH})?({_DAY_NAME})s?\b", words):
        if not re.fullmatch(WEEKDAY, name):
            days += [5, 6] if name == "weekend" else range(5)
        elif through:
            days += [(days[-1] + step) % 7 for step in range((number(name) - days[-1]) % 7 + 1)]
        else:
            days.append(number(name))
    return ",".join(str(weekday(day)) for day in sorted(set(days)))
