"""The words that dates are made of: numbers, lengths, weekdays and months. dateutil supplies the names."""

import re
import string
from datetime import date

from dateutil.parser import parserinfo
from dateutil.relativedelta import relativedelta

from sayso_runtime.interpreter.words import one_of

_MONTHS = {name.lower(): number for number, names in enumerate(parserinfo.MONTHS, 1) for name in names}
_WEEKDAYS = {name.lower(): number for number, names in enumerate(parserinfo.WEEKDAYS) for name in names}
# The misspellings are listed, since guessing by likeness would also take "sundae" and "sturdy".
_OTHER_SPELLINGS = [
    "mondy monady mondya munday",
    "tues tuseday teusday tusday tuesdy",
    "weds wensday wednsday wendsday wedensday wednesay wendesday",
    "thur thurs thrusday thurday thusday thirsday thursdy",
    "firday fridy friady fridya",
    "saterday satuday saturady saturdy",
    "sundy sunady sundya",
]
_WEEKDAYS |= {name: number for number, names in enumerate(_OTHER_SPELLINGS) for name in names.split()}
_CARDINALS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty"""
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
    fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_NUMBERS = {word: number for words in (_CARDINALS, _ORDINALS) for number, word in enumerate(words.split(), 1)}
_NUMBERS |= {"a": 1, "an": 1, "the": 1, "thirty": 30, "thirtieth": 30, "forty": 40, "sixty": 60, "ninety": 90}
_NUMBERS |= _MONTHS | _WEEKDAYS
_UNITS = {"day": relativedelta(days=1), "fortnight": relativedelta(weeks=2), "month": relativedelta(months=1)}
_UNITS |= {"week": relativedelta(weeks=1), "wk": relativedelta(weeks=1), "year": relativedelta(years=1)}

ANY_DAY = date(2030, 1, 1)
"""A day to reckon from where it does not matter which."""
MONTH = one_of(_MONTHS)
WEEKDAY = one_of(_WEEKDAYS)
TOMORROW = "(?:tomm?orr?ow?|tmrw?|tmw|2morrow|2moro|tomoz|tomorrw|tomrrow|tomororw)"
DAY_PART = "(?:morning|afternoon|evening|night)"
CARDINAL = rf"(?:[0-9]{{1,3}}|(?:(?:twenty|thirty|forty)[ -])?{one_of(_CARDINALS)}|thirty|forty|sixty|ninety)"
ORDINAL = rf"(?:[0-9]{{1,2}}(?:st|nd|rd|th)|(?:(?:twenty|thirty)[ -])?{one_of(_ORDINALS)}|thirtieth)"
_DURATION_PART = rf"({CARDINAL}|an?|the) ?(day|week|wk|fortnight|month|year)s?"
DURATION = rf"(?P<duration>{_DURATION_PART}(?:,? (?:and )?{_DURATION_PART})?)"
CARRIES_ON = one_of(
    """to that about and but or so at on in by for with from until till starting beginning except if when because since
    before after as re regarding please pls thanks thank i we you it is would will works then instead not too also
    remind add set put don't ok though now"""
)
"""A pattern for a word that carries the sentence on after a date. Any other may be a noun that the date describes."""


def number(words: str) -> int:
    """Return the number of "12", "12th" or "twenty-first", of a month (from 1) or of a weekday (from 0)."""
    if words[0].isdigit():
        return int(words.rstrip(string.ascii_lowercase))
    return sum(_NUMBERS[word] for word in re.split("[ -]", words))


def duration(words: str) -> relativedelta:
    """Return the length of time in words such as "2 weeks"."""
    return sum((_UNITS[unit] * number(count) for count, unit in re.findall(_DURATION_PART, words)), relativedelta())
