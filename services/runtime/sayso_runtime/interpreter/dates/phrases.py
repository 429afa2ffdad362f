"""The ways of naming a day in English, each with the day that it names."""

import contextlib
import enum
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import TH, relativedelta, weekday
from dateutil.rrule import DAILY, rrule

from sayso_runtime.interpreter.dates.words import (
    CARDINAL,
    DURATION,
    MONTH,
    ORDINAL,
    TOMORROW,
    WEEKDAY,
    duration,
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


_STEPS = {"last": -1, "previous": -1, "next": 1, "nxt": 1, "coming": 1}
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
    "good friday": lambda year: easter(year) - timedelta(2),
    "easter monday": lambda year: easter(year) + timedelta(1),
    "easter(?: sunday| day)?": easter,
    "thanksgiving(?: day)?": lambda year: date(year, 1, 1) + _THANKSGIVING,
    "black friday": lambda year: date(year, 1, 1) + _THANKSGIVING + timedelta(1),
}


@dataclass(frozen=True)
class Said:
    """The named parts of a phrase, and the ways to work out a day from them. A day that does not exist raises."""

    parts: dict[str, str]
    today: date

    @property
    def count(self) -> int:
        return number(self.parts.get("count") or "1")

    def weekday_from(self, days_on: int, nth: int = 1) -> date:
        """Return the nth such weekday, counting from some days after today."""
        return self.today + relativedelta(days=days_on, weekday=weekday(number(self.parts["weekday"]), nth))

    def coming(self) -> date:
        return self.weekday_from(1, self.count)

    def in_week(self, weeks_on: int | None = None) -> date:
        """Return the weekday in the week that is named, or else so many weeks after this one."""
        weeks_on = _STEPS.get(self.parts["which"], 0) if weeks_on is None else weeks_on
        return self.weekday_from(7 * weeks_on - self.today.weekday())

    def in_weeks(self) -> When:
        # Once that weekday has passed, people count from different weeks.
        return self.in_week(self.count) if self.in_week(0) >= self.today else Vague.DATE

    def after_duration(self) -> date:
        return self.today + duration(self.parts["duration"])

    def after_workdays(self) -> date:
        return list(rrule(DAILY, self.today + timedelta(1), byweekday=range(5), count=self.count))[-1].date()

    def in_month(self) -> date:
        """Return the day of the month that is named. "The" month is the next one that still has that day to come."""
        if month := self.parts.get("month"):
            return self._upcoming(lambda year: self._pick(date(year, number(month), 1)))
        which = self.parts.get("which") or "the"
        day = self._pick(self.today + relativedelta(day=1, months=_STEPS.get(which, 0)))
        return self._pick(day + relativedelta(day=1, months=1)) if which == "the" and day < self.today else day

    def in_figures(self) -> When:
        month, day = sorted((int(self.parts["a"]), int(self.parts["b"])))
        return Vague.DATE if month != day <= 12 else self._upcoming(lambda year: date(year, month, day))

    def holiday(self) -> date:
        return self._upcoming(next(day for name, day in _HOLIDAYS.items() if re.fullmatch(name, self.parts["name"])))

    def _pick(self, first: date) -> date:
        """Return the nth day, or the nth such weekday, of the month that starts on `first`. With no n, the last."""
        days = [first.replace(day=day + 1) for day in range((first + relativedelta(day=31)).day)]
        if name := self.parts.get("weekday"):
            days = [day for day in days if day.weekday() == number(name)]
        return dict(enumerate(days, 1))[number(self.parts["day"])] if self.parts.get("day") else days[-1]

    def _upcoming(self, in_year: Callable[[int], date]) -> date:
        """Return the day in the year that is named, or else the next time that it comes round."""
        if year := self.parts.get("year", "").lstrip("'"):
            if year.isdigit():
                return in_year(int(year) + (2000 if len(year) == 2 else 0))
            return in_year(self.today.year + _STEPS.get(year.split()[0], 0))
        with contextlib.suppress(ValueError, LookupError):  # 29 February may exist only next year.
            if (day := in_year(self.today.year)) >= self.today:
                return day
        if (day := in_year(self.today.year + 1)) > self.today + relativedelta(years=1, weeks=2):
            raise ValueError("It does not come round within a year.")
        return day


_DAY = rf"(?P<day>{ORDINAL}|{CARDINAL})"
_MONTH = rf"(?P<month>{MONTH})"
_WEEKDAY = rf"(?P<weekday>{WEEKDAY})"
_WEEKS = rf"(?P<count>{CARDINAL}|a) weeks?"
_YEAR = r"(?:(?:,? ?|,? (?:of|in) |[-/.])(?P<year>(?<![0-9])(?:19|2[01])[0-9]{2}|'[0-9]{2}|(?:this|next|last) year))?"
_WHICH = r"(?:the )?(?P<which>this|the|current|next|last|previous|coming)"
_SOME_MONTH = rf"(?:{_WHICH} month|(?:this )?{_MONTH}{_YEAR})"
_PERIOD = r"(?:week ?end|week|fortnight|month|quarter|year|spring|summer|autumn|fall|winter)"
_EDGE = r"(?:(?:the )?(?:start|beginning|middle|end|rest|(?:\w{3,6} )?(?:half|week|weekend|day)) of|early|mid|late)"
_NEAR, _WITHIN = r"(?:this|next|last|coming|following)", r"(?:in |within |over |for )?"
_EVERY = rf"(?:every|each) (?:other |{CARDINAL} |{ORDINAL} )?"
_FIGURES = r"(?P<a>[0-9]{1,2})(?P<mark>[-/.])(?P<b>[0-9]{1,2})"
_NO_FRACTION = r"(?!24/7|[13579]/16(?!/))"  # Such as the size of a drill bit.

Resolver = Callable[[Said], When]
_DAYS: list[tuple[Form, str, Resolver]] = [
    (Form.PLAIN, r"to-?day|tonight|tonite|this (?:morning|afternoon|evening)", lambda said: said.today),
    (Form.FILLER, r"(?:the )?end of (?:the )?day|eod|cob|right (?:now|away)", lambda said: said.today),
    (Form.PLAIN, TOMORROW, lambda said: said.today + timedelta(1)),
    (Form.PLAIN, r"yesterday|last night", lambda said: said.today - timedelta(1)),
    # Weekdays.
    (Form.NAME, r"(?P<weekday>sat|sun)", Said.coming),
    (Form.NOUN, rf"(?!(?:sat|sun)\b){_WEEKDAY}", Said.coming),
    (Form.PLAIN, rf"(?:this |the )?(?:up)?coming {_WEEKDAY}", Said.coming),
    (Form.NOUN, rf"this {_WEEKDAY}", lambda said: said.weekday_from(0)),
    (Form.NOUN, rf"(?:last|(?:this )?past) {_WEEKDAY}", lambda said: said.weekday_from(-7)),
    (Form.PLAIN, rf"(?P<count>{CARDINAL}) {_WEEKDAY}s from (?:now|today)", Said.coming),
    (Form.PLAIN, rf"(?P<which>next|nxt) {_WEEKDAY}", Said.in_week),
    (Form.PLAIN, rf"{_WEEKDAY},? (?:(?:of|in) )?{_WHICH} week", Said.in_week),
    (Form.PLAIN, rf"(?!the week){_WHICH} week(?:'s|,)? (?:on )?{_WEEKDAY}", Said.in_week),
    (
        Form.PLAIN,
        rf"(?:the )?{_WEEKDAY} (?:(?:of )?(?:the )?week )?after next(?! \w+day| week| month)",
        lambda said: said.in_week(2),
    ),
    (Form.PLAIN, rf"{_WEEKDAY},? (?:in )?{_WEEKS}(?:'? time| from now)?(?! (?:from|after|before))", Said.in_weeks),
    (Form.PLAIN, rf"(?:in )?{_WEEKS}(?:'? time| from now|(?<=s)),? on {_WEEKDAY}(?<=day)", Said.in_weeks),
    # Lengths of time.
    (Form.PLAIN, rf"(?:in )?(?!the ){DURATION} (?:from now|hence|later)", Said.after_duration),
    (Form.PLAIN, rf"in (?!the ){DURATION}(?:'?s? time|(?<=s))", Said.after_duration),
    (Form.NUMBER, rf"(?:in|after) (?!the ){DURATION}(?:'?s? time| from now)?", Said.after_duration),
    (Form.PLAIN, rf"{DURATION} ago", lambda said: said.today - duration(said.parts["duration"])),
    (Form.PLAIN, r"in (?P<count>24|48|72) ?(?:hours|hrs|h)", lambda said: said.today + timedelta(hours=said.count)),
    (Form.PLAIN, rf"(?:in (?P<count>{CARDINAL})|(?:the )?next) (?:business|working|work) ?days?", Said.after_workdays),
    # Days of a month.
    (Form.NOUN, rf"(?:the )?{_DAY}(?: day of | of |\.? ?|[-/]){_MONTH}(?:\.(?=,? [0-9]))?{_YEAR}", Said.in_month),
    (Form.NOUN, rf"{_MONTH}(?:\.? ?|,? (?:on )?the |[-/]){_DAY}{_YEAR}", Said.in_month),
    (Form.PLAIN, rf"(?P<year>20[0-9]{{2}})[-/., ] ?{_MONTH}[-/. ]{_DAY}", Said.in_month),
    (Form.PLAIN, rf"(?P<day>[0-9]{{1,2}})[-/.]{_MONTH}[-/.](?P<year>[0-9]{{2}})", Said.in_month),
    (Form.PLAIN, rf"(?:the )?(?P<day>{ORDINAL})(?: day)?,? (?:of |in )?{_WHICH} month", Said.in_month),
    (Form.PLAIN, rf"{_WHICH} month,? (?:on )?the (?P<day>{ORDINAL})", Said.in_month),
    (Form.NUMBER, rf"(?:the |(?=[0-9]))(?P<day>{ORDINAL})", Said.in_month),
    (Form.PLAIN, rf"(?:the )?(?:(?:end|last day) of {_SOME_MONTH}|end of month|month[ -]end|eom)", Said.in_month),
    (Form.PLAIN, rf"(?:the )?(?:(?P<day>{ORDINAL})|last) {_WEEKDAY} (?:of |in )?{_SOME_MONTH}", Said.in_month),
    (Form.NOUN, r"(?P<year>[0-9]{4})(?P<mark>[-/.])(?P<month>[0-9]{1,2})(?P=mark)(?P<day>[0-9]{1,2})", Said.in_month),
    (Form.NOUN, rf"{_FIGURES}(?P=mark)(?P<year>(?:19|2[01])[0-9]{{2}})", Said.in_figures),
    (Form.NUMBER, rf"{_NO_FRACTION}(?P<a>[0-3]?[0-9])/(?P<b>[0-3]?[0-9])(?:/(?P<year>[0-9]{{2}}))?", Said.in_figures),
    (Form.NAME, r"(?P<a>[0-9]{1,2})/(?P<b>[0-9]{1,2})", Said.in_figures),
    (Form.NAME, rf"(?![0-9]+/){_FIGURES}(?:(?P=mark)(?P<year>[0-9]{{2}})|\.)", Said.in_figures),
    (Form.NAME, rf"(?P<name>{'|'.join(_HOLIDAYS)}){_YEAR}", Said.holiday),
]
_NO_SINGLE_DAY = [
    (Form.NOUN, rf"(?:{_EDGE}[ -])?(?:the )?{_NEAR} (?:{_PERIOD}|{MONTH}(?!\.? ?[0-9]))(?: after next)?"),
    (Form.NOUN, rf"(?:{_EDGE}|in|during|over|at|on)[ -](?:the )?{_PERIOD}(?: after next)?|the {_PERIOD} after next"),
    (Form.NOUN, rf"{_WITHIN}(?:the (?:next|coming) |a )?(?:few|couple(?: of)?|several) (?:day|week|month|year)s"),
    (Form.NOUN, rf"(?:within|{_WITHIN}(?:the )?next|in (?:about|around)) {DURATION}"),
    (Form.NOUN, rf"in {CARDINAL}(?: or | to |-){DURATION}"),
    (Form.NOUN, rf"in {DURATION} (?:or (?:so|two)|and a half)|(?<!for )(?:a|{CARDINAL}) weeks? (?:today|tomorrow)"),
    (Form.NOUN, rf"{_EVERY}(?:{WEEKDAY}|{_PERIOD}|(?:week)?day|morning|evening|night)s?"),
    (Form.NOUN, rf"(?:once|twice|{CARDINAL} times) (?:a|per) (?:day|week|month|year)"),
    (Form.NOUN, rf"{WEEKDAY}(?<=day)s|(?:the )?following {WEEKDAY}|the next {WEEKDAY}|next next {WEEKDAY}"),
    (Form.NUMBER, rf"(?:(?:in )?{_EDGE}|in|during)[ -](?:{MONTH}{_YEAR}|q[1-4]|20[0-9]{{2}})"),
    (Form.NUMBER, r"daily|weekly|monthly|yearly|annually|everyday|weekdays|weekends"),
    (Form.NUMBER, r"(?:that|the same|the next|the following) day"),
    (Form.NAME, rf"{MONTH}{_YEAR}|the weekend|(?:cyber|ash|palm|shrove|maundy|holy|whit|super) {WEEKDAY}"),
    (Form.FILLER, r"then|later(?: on)?|soon|asap|some ?(?:time|day)|eventually|at some point|whenever"),
]
_DAYS += [(form, pattern, lambda _: Vague.DATE) for form, pattern in _NO_SINGLE_DAY]
_PHRASES = [(form, re.compile(rf"(?:{pattern})(?!\w)"), resolver) for form, pattern, resolver in _DAYS]


def read_phrase(folded: str, start: int, today: date) -> tuple[int, When, Form] | None:
    """Return the end, the day and the form of the longest phrase at `start`, if one starts there."""
    matches = [(match, form, resolver) for form, each, resolver in _PHRASES if (match := each.match(folded, start))]
    if not matches:
        return None
    match, form, resolver = max(matches, key=lambda found: (found[0].end(), -found[1].value))
    try:
        return match.end(), resolver(Said(match.groupdict(""), today)), form
    except (ValueError, LookupError, OverflowError):  # There is no such day.
        return match.end(), Vague.DATE, form
