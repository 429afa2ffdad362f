"""Finds words about when that the grammar left unread, so that half a schedule is never previewed as the whole."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import SequenceMatcher

from sayso_runtime.interpreter.dates.words import CARDINAL, MONTH, ORDINAL, WEEKDAY
from sayso_runtime.interpreter.wishes import Vague
from sayso_runtime.interpreter.words import OWNER, cut, fold, is_quoted, one_of, starts_with_errand

_TOKEN = re.compile(r"\w+(?:[':.,/-]\w+)*|\S")
_READ = "\0"
"""What stands in the text for each word that the grammar has read."""

_NUMBER = rf"(?:{CARDINAL}|fifty|[0-9]?[¼-¾]|[0-9]{{1,4}}(?:[:.,/-][0-9]{{1,2}})?)"
_COUNT = rf"(?:{_NUMBER}|an?|half|few|couple(?: of)?|next|other|odd|even)"
_CLOCK_UNIT, _DAY_UNIT = (
    r"(?:(?:hour|hr|minute|min|sec)s?|seconds)",
    r"(?:(?:week|work)?day|week|fortnight|month|year)s?",
)
_CLOCK = (
    rf"(?:{_COUNT} ?{_CLOCK_UNIT}|{_NUMBER} ?(?:[ap]\.?m|o'clock|second)|[0-9]{{1,2}}[phd]"
    r"|[0-9]h[0-9]{2}|[0-9]{2}:[0-9]{2}z|at (?:dawn|dusk|sunrise|sunset|lunchtime|bedtime))"
)
_CALENDAR = (
    rf"(?:{_DAY_UNIT}|(?:{WEEKDAY}|weeknight|weekend|holiday|night)s?|{MONTH}|spring|summer|autumn|winter"
    rf"|(?:{ORDINAL}-(?:to-)?)?last|{ORDINAL}|penultimate|times|twice|thrice|x[0-9]+|semi-\w+ly)"
)
_OFTEN = one_of("every each alternate alternating except excluding unless skipping")
_JOINT = one_of("and or but plus minus less before after past prior until till from within starting ending")
_LEAD = rf"(?:{_OFTEN}|{_JOINT}|{one_of('at on in by during through then only not')})"
_GLUE = one_of(
    """the a an of to next this other odd even half quarter quarters few couple more end start middle business
    working bank public full whole row again about around earlier later early now oh time"""
)
_WORD = rf"(?:{_CLOCK}|{_CLOCK_UNIT}|{_CALENDAR}|{_NUMBER}|{_LEAD}|{_GLUE}|for)(?![\w'/-]|[.:,]\w)"
_RUN = re.compile(rf"(?<![\w'/.:#$€£@-]){_WORD}(?: {_WORD})*")
_OPENING = re.compile(r"(?:(?:to|about|for(?= (?:at|on|in) )) )*")
_CLOSING = re.compile(r"(?: (?:to|and|then|about|for|the|an?|at|on|in))*$")
_NOUN = re.compile(r" (?!(?:please|remind|i|so|if|that|with)\b)[\w%°$€£\u3300-\u33ff]")  # Or a unit's sign.
_SIGN = re.compile(
    rf"\b(?:{_OFTEN} |(?:{_NUMBER} times|twice) an? |semi-|[0-9]{{1,2}} ?pm\b|{_CLOCK} from now)"
    # "Check in for 2 nights" and "run for 30 minutes" say how long the errand takes.
    rf"|^(?=.*?\b(?:{_CLOCK}|{_COUNT} {_DAY_UNIT})\b){_LEAD} (?!(?:\S+ )?for )"
    rf"|^at (?:{_NUMBER} (?:oh )?{_NUMBER}|[0-9]{{1,2}}[:,.][0-9]+|half|(?:a )?quarter)\b"
    r"|^(?:with)?in (?:[1-9][05]|[0-9]+:[0-9]+)$"
)
# Beside a repeat, which a single word can change, less is needed.
_SIGN_BESIDE_REPEAT = re.compile(
    rf"^(?!for (?:the )?(?:{MONTH}|{_DAY_UNIT})|until$)"
    rf".*\b(?:{_CALENDAR}|{_OFTEN}|(?!and|or){_JOINT}|half|odd|even)\b"
)
_OFFSET = re.compile(
    r"\b(?:minute|min|hour|hr|(?:week|work)?day|night|week|month)s? (?:before|after|prior|earlier|early|later)\b"
)
_LEADS_ON = re.compile(
    rf"\b(?:{_CLOCK}|{ORDINAL}) (?:{_JOINT}|to)(?: the)?$|\b(?:half|quarter|{_NUMBER}) (?:past|till?)$|^twice$"
)
_GOES_ON = re.compile(rf"(?:(?:[01][0-9]|2[0-3])?[0-5][05]|{_NUMBER} times|at {_NUMBER}|and a (?:half|quarter))$")
_AMOUNT = re.compile(r"\b[0-9]+ ?[a-z]+ $")  # "Run 5 km in 30 minutes".
_OBJECT = re.compile(rf"(?:the|last) (?:{_DAY_UNIT}|weekend)|{MONTH}")  # "Plan the week every Sunday".
_IN_ENGLISH = re.compile(r"\b(?:at|the|with|my|and|appt|mtg)\b")
_FOREIGN_TOMORROW = re.compile(r"\b(?:(?:i|über)?morg[eo]n|demain|domani|ma[ñn]ana|amanhã|jutro|huomenna)\b")
_UNKNOWN_DAY = re.compile(
    r"\b(?:(?:on|next|all(?! day)|most|each|eve?ry) (?:[\w']+ ){0,3}?(?:\w*day|week|term|anniversary)s?"
    r"|(?:in week|wk) [0-9]+)(?= (?:to|about|that)\b|[,.!]|$)"
)


@dataclass(frozen=True)
class Leftover:
    """Words about when that were not read."""

    words: str
    about: Vague
    rest: str
    """What is left of the sentence without them."""


def find_leftover(text: str, rest: str, *, repeats: bool) -> Leftover | None:
    """Return the words about when in `rest`, which is what the grammar has left of the text.

    They are a run of the words that schedules are made of, which opens as a schedule does ("on the second") or leads
    on to what was read ("3 days before"). A run that a noun follows or somebody owns is a name: "my sister's 30th".
    """
    if not _RUN.search(fold(rest)):
        return None
    marked = _mark_read(text, rest)
    folded = fold(marked)
    spans = [
        span
        for run in _RUN.finditer(folded)
        if not is_quoted(folded, run.start()) and (span := _unread(run, repeats=repeats))
    ]
    if not spans:
        return None
    words = " … ".join(marked[start:end] for start, end in spans)
    is_repeat = re.search(rf"\b(?:{_OFTEN}|times|twice|semi|{WEEKDAY}s)\b", fold(words))
    is_time = re.search(rf"\b(?:{_CLOCK}|{_CLOCK_UNIT})\b|^at [0-9]", fold(words)) or not (
        repeats or re.search(rf"\b{_CALENDAR}\b", fold(words))
    )
    rest = cut(marked, spans + [found.span() for found in re.finditer(_READ, marked)])
    return Leftover(words, Vague.REPEAT if is_repeat else Vague.TIME if is_time else Vague.DATE, rest)


def find_unknown_day(rest: str) -> str | None:
    """Return the words for a day that only the person can date: "on payday", "next term"."""
    found = _UNKNOWN_DAY.search(fold(rest))
    return rest[found.start() : found.end()] if found else None


def is_foreign(text: str, rest: str, knows_word: Callable[[str], bool]) -> bool:
    """Return whether `rest` has a foreign "tomorrow", or mostly strange words and nothing plainly English."""
    if _FOREIGN_TOMORROW.search(fold(rest)):
        return True
    if starts_with_errand(rest) or _IN_ENGLISH.search(fold(text)):
        return False
    words = re.findall(r"[^\W\d]{3,}|(?![\0-\u024f])[^\W\d]+", rest)
    strange = [word for word in words if not (word.isascii() and (len(words) == 1 or knows_word(word)))]
    return 2 * len(strange) > len(words)


def _mark_read(text: str, rest: str) -> str:
    """Return the text with a mark in place of each stretch that is not in `rest`."""
    tokens = list(_TOKEN.finditer(text))
    matcher = SequenceMatcher(None, [token[0] for token in tokens], _TOKEN.findall(rest), autojunk=False)
    for change, start, end, _, _ in reversed(matcher.get_opcodes()):
        if change != "equal" and any(token[0][0].isalnum() for token in tokens[start:end]):
            text = text[: tokens[start].start()] + _READ + text[tokens[end - 1].end() :]
    return text


def _unread(run: re.Match[str], *, repeats: bool) -> tuple[int, int] | None:
    """Return where the run speaks of when, if it does."""
    folded, (start, end) = run.string, run.span()
    start += len(opening[0]) if (opening := _OPENING.match(run[0])) else 0
    words, is_before_read = folded[start:end], folded.startswith(f" {_READ}", end)
    if _OFFSET.search(words) and (repeats or _SIGN.search(f"{words} ") or not _NOUN.match(folded, end)):
        return start, end
    if OWNER.search(before := folded[max(0, start - 20) : start]) or _OBJECT.fullmatch(words):
        return None
    if words.startswith("in ") and _READ in folded and _AMOUNT.search(before):
        return None
    if is_before_read and (_LEADS_ON.search(words) or (repeats and _SIGN_BESIDE_REPEAT.match(words))):
        return start, end
    whole = _CLOSING.sub("", words)
    is_name = (
        whole == words
        and _NOUN.match(folded, end)
        and (words.endswith(" of") or not starts_with_errand(folded[end + 1 :]))
    )
    follows_read = folded.endswith((f"{_READ} ", f"{_READ}, "), 0, start)
    is_sign = _SIGN.search(whole) or (
        follows_read and (_GOES_ON.match(whole) or (repeats and _SIGN_BESIDE_REPEAT.match(whole)))
    )
    return (start, start + len(whole)) if is_sign and not is_name else None
