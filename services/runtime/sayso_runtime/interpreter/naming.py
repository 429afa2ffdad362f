"""Cuts out of a message what it names: a list, saved todos, or some of a draft's items."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Any

from sayso.list_names import match_list, similar_lists
from sayso.search import plain
from sayso_runtime.interpreter.background import Background
from sayso_runtime.interpreter.dates.mentions import find_mentions
from sayso_runtime.interpreter.dates.phrases import Form
from sayso_runtime.interpreter.dates.words import CARDINAL, ORDINAL, number
from sayso_runtime.interpreter.descriptions import TODO
from sayso_runtime.interpreter.examples import Meaning, wording
from sayso_runtime.interpreter.wishes import Item
from sayso_runtime.interpreter.words import cut, fold, one_of

_EMPTY_WORDS = frozenset(
    """a an the my our this that these those it it's that's is are one ones them both all everything and or of for
    please pls thanks can could would will you i want need to no oh ok okay hey sorry actually just now instead todo
    todos task tasks reminder reminders item items number stuff things""".split()  # noqa: SIM905
)
_MARKS = " ,;:.!?\"'\u201c\u201d"
_PLACE = r"(?:^| )(?:(?:on|onto|to|in|into|from|off|off of|out of|of) )"
_NO_NAME = one_of("to on onto in into from off of my the our a an that this new and is list")
_NAME = rf"to[- ]?(?:do|buy)|(?:(?!{_NO_NAME} )[\w'&-]+ ){{0,2}}(?!{_NO_NAME} )[\w'&-]+"
# "On my shopping list", "the list of books", "Shopping list:", or all of a person's todos: "from my calendar".
_LIST = re.compile(
    rf"(?:{_PLACE}(?:(?:my|the|our|an?) )?|(?:^| )(?:my|the|our|an?|this|that) |^(?=\w+ list(?::|$)))"
    rf"(?:(?:new|whole) )?(?:(?:(?P<before>{_NAME}) )?(?:check)?list\b"
    r"(?(before)|(?: (?:of|for|called|named) (?P<after>things to (?:do|get done)|(?:the )?[\w'&-]+))?)"
    rf"|(?<=my |he )(?:{TODO}s|calendar|agenda|schedule|diary)\b)"
)
_NO_LIST = re.compile(rf"{TODO}s?|things to .*|today|tomorrow")
_BARE_LIST = re.compile(
    rf"{_PLACE}(?P<last>(?:[\w'&-]+ ){{0,2}}?[\w'&-]+)[.!?]?$|^(?P<heading>[\w '&-]{{1,60}}):(?=\s)"
)
_POSITION = re.compile(rf"(?<![#\w])(?:{ORDINAL}|[0-9]{{1,2}}|last)\b")
_RUN = re.compile(rf"(first|last) ({CARDINAL})")
_EVERY = re.compile(r"\b(?:all (?:my|the|of|\w+s)|them all|everything|whole)\b")
_ONE_OF_A_LIST = re.compile(r"(?i)\b(?:it|this|that|them|one|item|entry|something) (?:from|off|out of|on) ")
OVERDUE = re.compile(
    r"(?i)\b(?:overdue|past due|(?:late|missed)(?= (?:stuff|ones|things|tasks|todos))|(?<=what.s )late)\b"
)
_SEPARATOR = re.compile(r" ?[,;] (?:and |or )?| (?:and|or|&) ")


def trim(text: str, *meanings: Meaning) -> str:
    """Return what lies between the words at both ends that only express these meanings."""
    known = _EMPTY_WORDS.union(*map(wording, meanings))
    known |= {word.replace("'", "") for word in known}
    words = text.split()
    kept = [index for index, word in enumerate(words) if (bare := fold(word).strip(_MARKS)) and bare not in known]
    return " ".join(words[kept[0] : kept[-1] + 1]).strip(_MARKS) if kept else ""


def take_list(text: str, background: Background, *, bare: bool = True) -> tuple[str, str | None]:
    """Return the text without the list that it names, and that name. "My list" has an empty one.

    With `bare`, the name of one of the person's lists counts also without the word "list".
    """
    folded = fold(text)
    if found := _LIST.search(folded):
        name = text[slice(*found.span("before" if found["before"] else "after"))]
        return cut(text, [found.span()]), "" if _NO_LIST.fullmatch(fold(name)) else name
    for found in _BARE_LIST.finditer(folded) if bare and background.has_lists else ():
        if known := match_list(found[found.lastgroup or 0], background.list_names()):
            return cut(text, [found.span()]), known
    return text, None


def list_called(words: str, background: Background, *, loosely: bool = False) -> str | None:
    """Return the list that the words name without the word "list", unless they name a todo."""
    if not (words and background.has_lists) or background.find(words):
        return None
    similar = similar_lists(words, background.list_names()) if loosely else []
    return match_list(words, background.list_names()) or (similar[0] if len(similar) == 1 else None)


def read_chosen(text: str, meaning: Meaning, background: Background) -> dict[str, Any]:
    """Return the agenda's fields for the saved todos that the text names: by words or numbers, by day or by list."""
    text = re.sub(r"\n[\s*•-]*", ", ", text)
    text, *left_out = re.split(r"(?i),? (?:except(?: for)?|but not|apart from) ", text, maxsplit=1)
    is_every = meaning is Meaning.CLEAR or bool(_EVERY.search(fold(text)))
    rest, in_list = take_list(text, background, bare=is_every or bool(re.search(" (?:from|off) ", text)))
    rest, overdue = OVERDUE.subn("", rest)
    words = trim(rest, meaning)
    rest, due = take_day(rest, background.today)
    if not (due and background.find(words)):  # A day may be part of the description.
        words = trim(rest, meaning)
    if not background.find(words):  # "The meeting's now at 4".
        words = re.sub("['\u2019]s$", "", words)
    if not in_list and meaning is not Meaning.REOPEN and (in_list := list_called(words, background)):
        words = ""
    due = due if is_every or not words else None
    if not (words or is_every) and _ONE_OF_A_LIST.search(text):
        in_list = None
    chosen: dict[str, Any] = {"in_list": in_list, "overdue": bool(overdue), "due": due}
    chosen["everything"] = is_every and (bool(words) or not any(chosen.values()))
    chosen |= {"todo": words, "but": [trim(each) for each in left_out]}
    return {name: value for name, value in chosen.items() if value}


def shopping_list(background: Background) -> str | None:
    return next((name for name in background.list_names() if re.match("shopping|grocer", fold(name))), None)


def take_day(text: str, today: date) -> tuple[str, date | None]:
    """Return the text without the first certain day that it names, such as "tomorrow's", and that day."""
    for mention in find_mentions(fold(text), today):
        if isinstance(mention.when, date) and mention.form is not Form.NAME:
            before = re.sub(r"(?i)\b(?:(?:due|on|for|from) )+$", "", text[: mention.start])
            return before + re.sub("^['\u2019]s", "", text[mention.end :]), mention.when
    return text, None


def names(words: str, description: str | None) -> bool:
    """Return whether the description has all of these words, as whole words."""
    wanted = set(re.findall(r"[#\w]+", plain(words)))
    return bool(wanted) and wanted <= set(re.findall(r"\w+", plain(description or "")))


def has_place(text: str, items: Sequence[Item]) -> bool:
    """Return whether the text has the place of one of several items, such as "the second"."""
    places = re.findall(rf"(?<!\bon )\bthe ({ORDINAL})\b(?! of)", fold(text))
    return len(items) > 1 and any(number(place) <= len(items) for place in places)


def pointed_at(words: str, items: Sequence[Item]) -> set[int]:
    """Return the indexes of the items that the words mean, by some of their words or, among several, by place."""
    indexes = set[int]()
    for part in filter(None, map(trim, _SEPARATOR.split(words))):
        if len(items) > 1 and _POSITION.fullmatch(place := fold(part)):
            indexes |= {len(items) - 1 if place == "last" else number(place) - 1} & set(range(len(items)))
        elif run := _RUN.fullmatch(fold(part)):
            places, count = range(len(items)), number(run[2])
            indexes.update((places if run[1] == "first" else places[::-1])[:count])
        elif not part.isdecimal():  # A number is a saved todo's, even beside "Buy 3 apples".
            indexes |= {index for index, item in enumerate(items) if names(part, item.description)}
    return indexes
