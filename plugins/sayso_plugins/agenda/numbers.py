"""Reads and writes the short numbers of several todos, such as "#4-7, #9"."""

import re
from collections.abc import Iterable
from itertools import groupby

_SPAN = re.compile("#?([0-9]{1,9})(?: ?(?:[-\u2013]|to) ?#?([0-9]{1,9}))?")
_SPANS = re.compile(f"{_SPAN.pattern}(?:(?:[ ,;&+]|and)+{_SPAN.pattern})*[ ,.]*")


def read_numbers(text: str) -> list[range]:
    """Return the numbers in a text such as "4 5", "#4, #5" or "4-7". There are none if it has anything else."""
    if not _SPANS.fullmatch(text):
        return []
    ends = ((int(first), int(last or first)) for first, last in _SPAN.findall(text))
    return [range(min(pair), max(pair) + 1) for pair in ends]


def write_numbers(numbers: Iterable[int]) -> str:
    """Return the numbers in order, with three or more in a row as a range."""
    parts = []
    for _, pairs in groupby(enumerate(sorted(set(numbers))), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in pairs]
        parts += [f"#{run[0]}-{run[-1]}"] if len(run) > 2 else [f"#{number}" for number in run]
    return ", ".join(parts)
