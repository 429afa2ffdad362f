"""Reads the dates, times and zones in a file's cells. What is no plain date goes to the interpreter's grammar."""

import datetime
import functools
import re
from collections.abc import Iterable
from contextlib import suppress
from zoneinfo import ZoneInfo

from sayso_cli.moving_in.found import GUESSED_DATE, UNREAD_DATE, UNREAD_ZONE, Choices, FoundTodo
from sayso_cli.moving_in.phrases import Phrase, read_phrase
from sayso_shared.errors import PlainError
from sayso_shared.people.zones import find_zone

# A day and a month in either order. Without a year, 9.30 and 9-10 are more likely times.
NUMERIC = re.compile(
    r"(?<![\w/.:-])(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)"
    r"(?:(?P=mark) ?(?P<year>\d{4}|\d\d)(?![\d:])|(?<=/\d)\b|(?<=/\d\d)\b|\.(?!\S))",
    re.ASCII,
)
PLAIN_DATE = re.compile(
    r"\d{4}[-/]\d\d?[-/]\d\d?(?:T\S+)?|\d\d?([-/.]) ?\d\d?\1 ?(?:\d\d){1,2}"
    r"|(?:\d\d?\.?[ -][^\W\d]{3,9}|[^\W\d]{3,9} \d\d?),?[ -]20\d\d"
)
CLOCK = re.compile(
    r"(?:^|,? )(?:at |@ ?)?(?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d(?:\.\d+)?)? ?(?:(?P<half>[ap])\.?m\.?)?$",
    re.ASCII | re.IGNORECASE,
)
OFFSET = re.compile(r"(?:GMT|UTC) ?([+-])(1?\d|0\d)(?::?([0-5]\d))?", re.ASCII | re.IGNORECASE)
# A cell that has lost its format shows the number of days since then.
SPREADSHEET_EPOCH, DAY_NUMBER = datetime.datetime.fromisoformat("1899-12-30"), re.compile(r"[3-6][0-9]{4}(\.[0-9]+)?")
GERMAN_MONTHS = {"januar": "Jan", "februar": "Feb", "märz": "Mar", "mär": "Mar", "mrz": "Mar", "mai": "May"}
GERMAN_MONTHS |= {"juni": "Jun", "juli": "Jul", "oktober": "Oct", "okt": "Oct", "dezember": "Dec", "dez": "Dec"}
GERMAN_MONTH = re.compile(r"^(\d\d?)\. ?([^\W\d]+)\.?")
GERMAN_WEEKDAY = re.compile(r"^(?:Mo|Di|Mi|Do|Fr|Sa|So)(?:[a-z]*tag|ttwoch|\.)?,? (?=\d\d?\.)")
MIDNIGHT = datetime.time()


def read_moment(text: str) -> datetime.datetime | None:
    """Return the moment in an ISO 8601 text, or None. One without an offset has no zone."""
    with suppress(ValueError):
        if 1 < (moment := datetime.datetime.fromisoformat(text)).year < 9999:  # Zones overflow at either end.
            return moment
    return None


def is_plain_date(text: str) -> bool:
    """Return whether the text is a date with its year, and perhaps a time, and nothing more."""
    return len(text) < 50 and bool(PLAIN_DATE.fullmatch(_take_clock(text)[0]))


def day_or_moment(moment: datetime.datetime) -> datetime.date:
    """Return the day alone if the moment is at midnight, which is how many programs write a day."""
    return moment.date() if moment.time() == MIDNIGHT else moment


def zone_for(todo: FoundTodo, name: str) -> datetime.tzinfo | None:
    """Return the zone of this name or offset. If there is none, the name is kept in the todo's note."""
    if not (zone := _zone(name) if name else None):
        todo.keep(UNREAD_ZONE, name)
    return zone


@functools.cache
def _zone(name: str) -> datetime.tzinfo | None:
    if offset := OFFSET.fullmatch(name):
        length = datetime.timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return datetime.timezone(-length if offset[1] == "-" else length)
    return ZoneInfo(found) if (found := find_zone(name)) else None


class DateReader:
    """Reads the dates of one table, all in the same order of day and month."""

    def __init__(self, cells: Iterable[tuple[int, str]], choices: Choices) -> None:
        """Raise a PlainError if a cell could be two days, and neither the others nor the admin say which."""
        self._today = choices.now.date()
        self._day_first = _find_order(cells) if choices.day_first is None else choices.day_first

    def schedule(self, todo: FoundTodo, text: str) -> None:
        """Give the todo the date, time and repeat in this text, or keep the text in its note."""
        if not text:
            return
        if moment := self.moment(text):
            todo.set_due(day_or_moment(moment))
        elif phrase := self.phrase(text):
            todo.date, todo.time, todo.repeat = phrase.date, phrase.time, phrase.repeat
            todo.later_times = phrase.later_times
            todo.phrase = text if phrase.is_guess or phrase.repeat else ""
            todo.keep(GUESSED_DATE, text if phrase.is_guess else "")
        else:
            todo.phrase = text
            todo.keep(UNREAD_DATE, text)

    def moment(self, text: str) -> datetime.datetime | None:
        """Return the moment in a text that is all digits, with midnight for a day."""
        if DAY_NUMBER.fullmatch(text):
            return SPREADSHEET_EPOCH + datetime.timedelta(minutes=round(float(text) * 24 * 60))
        if moment := read_moment(text):
            return moment
        words, time = self._split(text)
        day = read_moment(words)
        return datetime.datetime.combine(day, time) if day and time else day

    def phrase(self, text: str) -> Phrase | None:
        """Return what a text in words says, or None unless all of it is understood."""
        words, time = self._split(text)
        phrase = read_phrase(words, self._today) if words else Phrase(self._today, is_guess=True)
        if not (phrase and time):
            return phrase
        # "At 8:00 and 20:00" has to be read whole.
        return read_phrase(text, self._today) if phrase.time else phrase._replace(time=time)

    def _split(self, text: str) -> tuple[str, datetime.time | None]:
        """Return the text's date, in a form that has one meaning and no German, and its clock time."""
        text = GERMAN_WEEKDAY.sub("", text)
        text = GERMAN_MONTH.sub(lambda found: f"{found[1]} {GERMAN_MONTHS.get(found[2].lower(), found[2])}", text)
        return _take_clock(NUMERIC.sub(self._spell_out, text))

    def _spell_out(self, found: re.Match[str]) -> str:
        """Return a date in digits in a form that has one meaning."""
        day, month = int(found["first"]), int(found["second"])
        if month > 12 or (day <= 12 and not self._day_first):
            day, month = month, day
        if year := found["year"]:
            return f"{year if len(year) == 4 else '20' + year}-{month:02}-{day:02}"
        try:
            return f"{day} {datetime.date(2000, month, 1):%B}"
        except ValueError:
            return found[0]


def _find_order(cells: Iterable[tuple[int, str]]) -> bool:
    """Return whether the cells have the day before the month."""
    orders, unclear = set[bool](), None
    for line, cell in cells:
        for found in NUMERIC.finditer(cell):
            first, second = int(found["first"]), int(found["second"])
            if not 1 <= min(first, second) <= 12 or max(first, second) > 31 or first == second:
                continue
            if max(first, second) > 12 or found["mark"] == ".":  # No country puts the month first with dots.
                orders.add(second <= 12)
            if max(first, second) <= 12:
                unclear = unclear or (line, found[0])
    if unclear and len(orders) != 1:
        raise PlainError(
            f"The date {unclear[1]} on line {unclear[0]} is ambiguous, since the day or the month may come first; "
            "add --dates day-first or --dates month-first."
        )
    return True in orders


def _take_clock(text: str) -> tuple[str, datetime.time | None]:
    """Return the text without the clock time at its end, and that time. A file's 5:30 is in the morning."""
    text = " ".join(text.split())
    if not (found := CLOCK.search(text)):
        return text, None
    hour, minute = int(found["hour"]), int(found["minute"])
    if found["half"] and hour <= 12:
        hour = hour % 12 + (12 if found["half"] in "pP" else 0)
    return (text[: found.start()], datetime.time(hour, minute)) if hour < 24 and minute < 60 else (text, None)
