"""The ways of naming a day in English, each with the day that it names."""

import contextlib
import enum
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from dateutil.easter import easter
from dateutil.relativedelta import SA, TH, relativedelta

from sayso_runtime.interpreter.dates.words import (
    CARDINAL,
    DURATION,
    MONTH,
    ORDINAL,
    WEEKDAY,
    duration,
    month_number,
    named_weekday,
    number,
)
from sayso_runtime.interpreter.wishes import Vague, When


class Form(enum.Enum):
    """How much a phrase needs from the words around it before it counts as a date."""

    PLAIN = enum.auto()
    """A phrase that needs nothing: "tomorrow"."""
    NOUN = enum.auto()
    """A phrase that must describe no noun: "Sunday", but not "Sunday roast"."""
    NUMBER = enum.auto()
    """A phrase that no noun may follow, even after a preposition: "on the 3rd", but not "on the 3rd floor"."""
    NAME = enum.auto()
    """A phrase that also needs a preposition: "on Christmas", "by sat"."""
    FILLER = enum.auto()
    """A phrase that says nothing beside a real date: "later", "sometime"."""


Resolver = Callable[[re.Match[str], date], When]


@dataclass(frozen=True)
class Phrase:
    """One way of naming a day: its pattern, its form and the function that works the day out."""

    pattern: re.Pattern[str]
    form: Form
    resolver: Resolver

    def resolve(self, match: re.Match[str], today: date) -> When:
        try:
            return self.resolver(match, today)
        except (ValueError, OverflowError):  # There is no such day.
            return Vague.DATE


PHRASES: list[Phrase] = []


def phrase(form: Form, *patterns: str) -> Callable[[Resolver], Resolver]:
    """Return a decorator that registers a function as the meaning of these patterns."""

    def register(resolver: Resolver) -> Resolver:
        PHRASES.extend(Phrase(re.compile(rf"(?:{pattern})(?!\w)"), form, resolver) for pattern in patterns)
        return resolver

    return register


_STEPS = {"last": -1, "previous": -1, "next": 1, "following": 1, "coming": 1}
_DAY = rf"(?P<day>{ORDINAL}|{CARDINAL})"
_MONTH = rf"(?P<month>{MONTH})"
_WEEKDAY = rf"(?P<weekday>{WEEKDAY})"
_YEAR = r"(?:(?:,? ?|,? (?:of|in) |[-/.])(?P<year>(?<![0-9])(?:19|2[01])[0-9]{2}|'[0-9]{2}|(?:this|next|last) year))?"
_WHICH = r"(?:the )?(?P<which>this|the|current|next|last|previous|coming)"
_SOME_MONTH = rf"(?:{_WHICH} month|(?:this )?{_MONTH}{_YEAR})"


def _year(words: str, today: date) -> int:
    if words.endswith("year"):
        return today.year + _STEPS.get(words.split()[0], 0)
    year = int(words.lstrip("'"))
    return year + 2000 if year < 100 else year


def _upcoming(in_year: Callable[[int], date], year: str | None, today: date) -> date:
    """Return the day in the year that was named, or else the next time that it comes round."""
    if year:
        return in_year(_year(year, today))
    with contextlib.suppress(ValueError):  # 29 February may exist only next year.
        if (day := in_year(today.year)) >= today:
            return day
    if (day := in_year(today.year + 1)) > today + relativedelta(years=1, weeks=2):
        raise ValueError("It does not come round within a year.")
    return day


def _within_month(match: re.Match[str], today: date, pick: Callable[[date], date]) -> date:
    """Apply `pick` to the first day of the month that the match names."""
    named = match.groupdict()
    if month := named.get("month"):
        return _upcoming(lambda year: pick(date(year, month_number(month), 1)), named.get("year"), today)
    first = today.replace(day=1)
    which = named.get("which") or "the"
    day = pick(first + relativedelta(months=_STEPS.get(which, 0)))
    return pick(first + relativedelta(months=1)) if which == "the" and day < today else day


def _in_week(name: str, day: date, weeks_on: int = 0) -> date:
    return day + relativedelta(weeks=weeks_on, days=named_weekday(name).weekday - day.weekday())


@phrase(Form.PLAIN, r"to-?day|tonight|tonite|this (?:morning|afternoon|evening)")
@phrase(Form.FILLER, r"(?:the )?end of (?:the )?day|eod|cob|right (?:now|away)")
def _today(match: re.Match[str], today: date) -> When:
    return today


@phrase(Form.PLAIN, r"tomm?orr?ow?|tmrw?|tmw|2morrow|2moro|tomoz|tomorrw|tomrrow|tomororw")
def _tomorrow(match: re.Match[str], today: date) -> When:
    return today + relativedelta(days=1)


@phrase(Form.PLAIN, r"yesterday|last night")
def _yesterday(match: re.Match[str], today: date) -> When:
    return today - relativedelta(days=1)


@phrase(Form.NAME, r"(?P<weekday>sat|sun)")
@phrase(Form.NOUN, r"(?!(?:sat|sun)\b)" + _WEEKDAY)
@phrase(Form.PLAIN, rf"(?:this |the )?(?:up)?coming {_WEEKDAY}")
def _coming_weekday(match: re.Match[str], today: date) -> When:
    return today + relativedelta(days=1, weekday=named_weekday(match["weekday"]))


@phrase(Form.NOUN, rf"this {_WEEKDAY}")
def _this_weekday(match: re.Match[str], today: date) -> When:
    return today + relativedelta(weekday=named_weekday(match["weekday"]))


@phrase(Form.NOUN, rf"(?:last|(?:this )?past) {_WEEKDAY}")
def _last_weekday(match: re.Match[str], today: date) -> When:
    return today + relativedelta(days=-1, weekday=named_weekday(match["weekday"])(-1))


@phrase(
    Form.PLAIN,
    rf"(?P<which>next|nxt) {_WEEKDAY}",
    rf"{_WEEKDAY},? (?:(?:of|in) )?{_WHICH} week",
    rf"(?!the week){_WHICH} week(?:'s|,)? (?:on )?{_WEEKDAY}",
)
def _weekday_of_week(match: re.Match[str], today: date) -> When:
    return _in_week(match["weekday"], today, _STEPS.get(match["which"].replace("nxt", "next"), 0))


@phrase(Form.PLAIN, rf"(?:the )?{_WEEKDAY} (?:(?:of )?(?:the )?week )?after next(?! \w+day| week| month)")
def _weekday_after_next(match: re.Match[str], today: date) -> When:
    return _in_week(match["weekday"], today, 2)


@phrase(
    Form.PLAIN,
    rf"{_WEEKDAY},? (?:in )?(?P<count>{CARDINAL}|a) weeks?(?:'? time| from now)?(?! (?:from|after|before))",
    rf"(?:in )?(?P<count>{CARDINAL}|a) weeks?(?:'? time| from now|(?<=s)),? on {_WEEKDAY}(?<=day)",
)
def _weekday_in_weeks(match: re.Match[str], today: date) -> When:
    day = _in_week(match["weekday"], today, number(match["count"]))
    # Once that weekday has passed, people count from different weeks.
    return day if _in_week(match["weekday"], today) >= today else Vague.DATE


@phrase(Form.PLAIN, rf"(?P<count>{CARDINAL}) {_WEEKDAY}s from (?:now|today)")
def _counted_weekday(match: re.Match[str], today: date) -> When:
    return today + relativedelta(days=1, weekday=named_weekday(match["weekday"])(number(match["count"])))


@phrase(Form.NUMBER, rf"(?:in|after) (?!the ){DURATION}(?:'?s? time| from now)?")
@phrase(
    Form.PLAIN, rf"(?:in )?(?!the ){DURATION} (?:from now|hence|later)", rf"in (?!the ){DURATION}(?:'?s? time|(?<=s))"
)
def _after_duration(match: re.Match[str], today: date) -> When:
    return today + duration(match["duration"])


@phrase(Form.PLAIN, rf"{DURATION} ago")
def _ago(match: re.Match[str], today: date) -> When:
    return today - duration(match["duration"])


@phrase(Form.PLAIN, r"in (?P<hours>24|48|72) ?(?:hours|hrs|h)")
def _after_whole_days(match: re.Match[str], today: date) -> When:
    return today + relativedelta(days=int(match["hours"]) // 24)


@phrase(Form.PLAIN, rf"(?:in (?P<count>{CARDINAL})|(?:the )?next) (?:business|working|work) ?days?")
def _after_working_days(match: re.Match[str], today: date) -> When:
    weeks, rest = divmod(number(match["count"] or "1") - 1, 5)
    coming = (today + relativedelta(weeks=weeks, days=ahead) for ahead in range(1, 8))
    return [day for day in coming if day.weekday() < SA.weekday][rest]


@phrase(
    Form.NOUN,
    rf"(?:the )?{_DAY}(?: day of | of |\.? ?|[-/]){_MONTH}(?:\.(?=,? [0-9]))?{_YEAR}",
    rf"{_MONTH}(?:\.? ?|,? (?:on )?the |[-/]){_DAY}{_YEAR}",
)
@phrase(
    Form.PLAIN,
    rf"(?P<year>20[0-9]{{2}})[-/., ] ?{_MONTH}[-/. ]{_DAY}",
    rf"(?P<day>[0-9]{{1,2}})[-/.]{_MONTH}[-/.](?P<year>[0-9]{{2}})",
    rf"(?:the )?(?P<day>{ORDINAL})(?: day)?,? (?:of |in )?{_WHICH} month",
    rf"{_WHICH} month,? (?:on )?the (?P<day>{ORDINAL})",
)
@phrase(Form.NUMBER, rf"the (?P<day>{ORDINAL})", r"(?P<day>[0-9]{1,2}(?:st|nd|rd|th))")
def _day_of_month(match: re.Match[str], today: date) -> When:
    return _within_month(match, today, lambda first: first.replace(day=number(match["day"])))


@phrase(Form.PLAIN, rf"(?:the )?(?:end|last day) of {_SOME_MONTH}", r"(?:the )?(?:end of month|month[ -]end|eom)")
def _end_of_month(match: re.Match[str], today: date) -> When:
    return _within_month(match, today, lambda first: first + relativedelta(day=31))


@phrase(Form.PLAIN, rf"(?:the )?(?P<nth>{ORDINAL}|last) {_WEEKDAY} (?:of |in )?{_SOME_MONTH}")
def _nth_weekday(match: re.Match[str], today: date) -> When:
    def pick(first: date) -> date:
        wanted = named_weekday(match["weekday"])
        if match["nth"] == "last":
            return first + relativedelta(day=31, weekday=wanted(-1))
        day = first + relativedelta(weekday=wanted(number(match["nth"])))
        if day.replace(day=1) != first:
            raise ValueError("The month has too few of that weekday.")
        return day

    return _within_month(match, today, pick)


@phrase(Form.NOUN, r"(?P<year>[0-9]{4})(?P<mark>[-/.])(?P<month>[0-9]{1,2})(?P=mark)(?P<day>[0-9]{1,2})")
def _year_first(match: re.Match[str], today: date) -> When:
    return date(int(match["year"]), int(match["month"]), int(match["day"]))


@phrase(Form.NOUN, r"(?P<a>[0-9]{1,2})(?P<mark>[-/.])(?P<b>[0-9]{1,2})(?P=mark)(?P<year>(?:19|2[01])[0-9]{2})")
@phrase(
    Form.NUMBER,
    # The patterns leave out "24/7" and the sizes of drill bits.
    r"(?!24/7|[13579]/16(?!/))(?P<a>[0-3]?[0-9])/(?P<b>[0-3]?[0-9])(?:/(?P<year>[0-9]{2}))?",
)
@phrase(
    Form.NAME,
    r"(?P<a>[0-9]{1,2})/(?P<b>[0-9]{1,2})(?P<year>)",
    r"(?P<a>[0-9]{1,2})(?P<mark>[-.])(?P<b>[0-9]{1,2})(?:(?P=mark)(?P<year>[0-9]{2})|\.)",
)
def _day_and_month_in_any_order(match: re.Match[str], today: date) -> When:
    month, day = sorted((int(match["a"]), int(match["b"])))
    if month != day <= 12:
        return Vague.DATE
    return _upcoming(lambda year: date(year, month, day), match["year"], today)


_THANKSGIVING = relativedelta(month=11, day=1, weekday=TH(4))
_HOLIDAYS: dict[str, Callable[[int], date]] = {
    "(?:christmas|xmas) eve": lambda year: date(year, 12, 24),
    "(?:christmas|xmas)(?: day)?": lambda year: date(year, 12, 25),
    "boxing day": lambda year: date(year, 12, 26),
    "new year'?s? eve": lambda year: date(year, 12, 31),
    "new year'?s? day": lambda year: date(year, 1, 1),
    "valentine'?s(?: day)?": lambda year: date(year, 2, 14),
    r"(?:st\.?|saint) patrick'?s day": lambda year: date(year, 3, 17),
    "halloween": lambda year: date(year, 10, 31),
    "good friday": lambda year: easter(year) - relativedelta(days=2),
    "easter monday": lambda year: easter(year) + relativedelta(days=1),
    "easter(?: sunday| day)?": easter,
    "thanksgiving(?: day)?": lambda year: date(year, 1, 1) + _THANKSGIVING,
    "black friday": lambda year: date(year, 1, 1) + _THANKSGIVING + relativedelta(days=1),
}


@phrase(Form.NAME, rf"(?P<holiday>{'|'.join(_HOLIDAYS)}){_YEAR}")
def _holiday(match: re.Match[str], today: date) -> When:
    in_year = next(day for name, day in _HOLIDAYS.items() if re.fullmatch(name, match["holiday"]))
    return _upcoming(in_year, match["year"], today)


_PERIOD = r"(?:week ?end|week|fortnight|month|quarter|year|spring|summer|autumn|fall|winter)"
_EDGE = r"(?:(?:the )?(?:start|beginning|middle|end|rest|(?:\w{3,6} )?(?:half|week|weekend|day)) of|early|mid|late)"


@phrase(
    Form.NOUN,
    rf"(?:{_EDGE}[ -])?(?:the )?(?:this|next|last|coming|following) "
    rf"(?:{_PERIOD}|{MONTH}(?!\.? ?[0-9]))(?: after next)?",
    rf"(?:{_EDGE}|in|during|over|at|on)[ -](?:the )?{_PERIOD}(?: after next)?|the {_PERIOD} after next",
    r"(?:in |within |over |for )?(?:the (?:next|coming) |a )?(?:few|couple(?: of)?|several) (?:day|week|month|year)s",
    rf"(?:within|(?:in |within |over |for )?(?:the )?next|in (?:about|around)) {DURATION}",
    rf"in {CARDINAL}(?: or | to |-){DURATION}",
    rf"in {DURATION} (?:or (?:so|two)|and a half)|(?<!for )(?:a|{CARDINAL}) weeks? (?:today|tomorrow)",
    rf"(?:every|each) (?:other |{CARDINAL} |{ORDINAL} )?(?:{WEEKDAY}|{_PERIOD}|(?:week)?day|morning|evening|night)s?",
    rf"(?:once|twice|{CARDINAL} times) (?:a|per) (?:day|week|month|year)",
    rf"{WEEKDAY}(?<=day)s|(?:the )?following {WEEKDAY}|the next {WEEKDAY}|next next {WEEKDAY}",
)
@phrase(
    Form.NUMBER,
    rf"(?:(?:in )?{_EDGE}|in|during)[ -](?:{MONTH}{_YEAR}|q[1-4]|20[0-9]{{2}})",
    r"daily|weekly|monthly|yearly|annually|everyday|weekdays|weekends|(?:that|the same|the next|the following) day",
)
@phrase(Form.NAME, rf"{MONTH}{_YEAR}|the weekend|(?:cyber|ash|palm|shrove|maundy|holy|whit|super) {WEEKDAY}")
@phrase(Form.FILLER, r"then|later(?: on)?|soon|asap|some ?(?:time|day)|eventually|at some point|whenever")
def _no_single_day(match: re.Match[str], today: date) -> When:
    return Vague.DATE
