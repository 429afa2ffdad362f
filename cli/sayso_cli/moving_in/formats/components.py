"""Splits an iCalendar file into its components.

The library's `Calendar.from_ical` takes longer than a whole import may, and refuses a file for one bad date.
"""

import datetime
import functools
import re
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

from icalendar.parser import Parameters, unescape_backslash
from icalendar.timezone import tzp

from sayso_shared.errors import PlainError

LINE_BREAK, FOLD = re.compile("\r\n?"), re.compile("\n[ \t]")
LINE = re.compile(r'([\w.-]++)(?:;((?:"[^"]*+"|[^":]++)*+))?:(.*)', re.ASCII)
UNBALANCED = "The iCalendar file is cut short, or has a BEGIN without its END; export it again."


@dataclass(eq=False)
class Component:
    """What stands between a BEGIN and its END."""

    kind: str
    lines: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    """The value and the parameters of each property, as they are written. Other lines are under the name ""."""
    children: list[Self] = field(default_factory=list)

    def each(self, name: str) -> list[tuple[str, Parameters]]:
        """Return the text and the parameters of each property of this name."""
        return [(_text(value), _parameters(parameters)) for value, parameters in self.lines.get(name, ())]

    def text(self, name: str) -> str:
        return _text(self.lines[name][0][0]) if name in self.lines else ""

    def parameter(self, name: str, parameter: str) -> str:
        written = self.lines[name][0][1] if name in self.lines else ""
        return str(_parameters(written).get(parameter, "")) if written else ""


def read_calendars(text: str) -> list[Component]:
    """Return the file's calendars, or raise a PlainError unless each of its components ends."""
    open_ones = [Component("")]
    for line in filter(str.strip, FOLD.sub("", LINE_BREAK.sub("\n", text)).split("\n")):
        name, parameters, value = found.groups("") if (found := LINE.match(line)) else ("", "", line)
        if (name := name.upper()) == "BEGIN":
            open_ones.append(Component(value.strip().upper()))
        elif name != "END":
            open_ones[-1].lines.setdefault(name, []).append((value, parameters))
        elif len(open_ones) > 1 and open_ones[-1].kind == value.strip().upper():
            open_ones[-2].children.append(open_ones.pop())
        else:
            raise PlainError(UNBALANCED)
    if len(open_ones) > 1:
        raise PlainError(UNBALANCED)
    return open_ones[0].children


@functools.cache
def named_zone(tzid: str) -> datetime.tzinfo | None:
    """Return the zone of a TZID, which may be Windows's name for it or have a vendor's prefix."""
    with suppress(OSError, ValueError), warnings.catch_warnings(action="ignore"):
        return tzp.timezone(tzid)
    return None


def _text(value: str) -> str:
    return (unescape_backslash(value) if "\\" in value else value).strip()


@functools.cache
def _parameters(written: str) -> Parameters:
    try:
        parameters: Parameters = Parameters.from_ical(written)
    except ValueError:
        raise PlainError("The iCalendar file has a line whose parameters are damaged; export it again.") from None
    return parameters
