"""Which of a person's lists a name means, however loosely it was typed."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Annotated

from pydantic import AfterValidator

from sayso.errors import Refused, Unclear
from sayso.fields import Line
from sayso.search import list_key, plain
from sayso.text import shorten
from sayso.todos import LONGEST_LIST_NAME

MOST_CHOICES = 6
# How alike two words must be, from 0 to 1, for one to be a slip of the finger, and for Sayso to ask.
SLIP, ALIKE = 0.9, 0.75
FILLER = {"the", "my", "our", "list", "lists"}
SYNONYMS = (
    "shopping groceries grocery supermarket food shop store buy",
    "work office job business",
    "home house household chores housework",
    "packing luggage suitcase",
    "travel trip holiday vacation",
    "reading books read",
    "movies films watch watchlist",
    "gifts presents wishlist",
    "someday ideas later maybe",
    "school study homework university",
    "bills money finances payments",
    "personal private",
)
_QUOTED = re.compile('["“](.*\\S.*)["”]')
_AROUND = re.compile("(?i)^(?:the|my|our) | list$")


def _not_too_long(name: str) -> str:
    if len(list_title(name)) > LONGEST_LIST_NAME:
        raise Unclear(f"A list's name can have up to {LONGEST_LIST_NAME} characters.")
    return name


ListName = Annotated[Line, AfterValidator(_not_too_long)]
"""The name of a list, as loosely as the person gave it. In quotes, it means exactly that name."""


def list_title(name: str) -> str:
    """Return the name without the quotes that mark it as exact."""
    return quoted[1].strip() if (quoted := _QUOTED.fullmatch(name)) else name


def match_list(name: str, names: Sequence[str]) -> str | None:
    """Return the one of `names` that is surely meant, or None.

    Case, accents, plurals, a slip of the finger and words such as "my" and "list" do not count.
    """
    title = list_title(name)
    same = next((each for each in names if list_key(each) == list_key(title)), None)
    if same or title != name:
        return same
    words = _words(name)
    found = [each for each in names if "".join(_words(each)) == "".join(words)]
    found = found or [each for each in names if _are_alike(words, _words(each), SLIP)]
    return found[0] if len(found) == 1 else None


def similar_lists(name: str, names: Sequence[str]) -> list[str]:
    """Return those of `names` that may be meant: they look alike, one holds the other, or they mean the same."""
    words = _words(list_title(name))
    meaning = _meaning(words)

    def is_similar(other: list[str]) -> bool:
        return meaning <= _meaning(other) or _meaning(other) <= meaning or _are_alike(words, other, ALIKE)

    return [each for each in names if is_similar(_words(each))][:MOST_CHOICES]


def choose_list(name: str, names: Sequence[str], *, field: str, may_be_new: bool = False) -> str:
    """Return the name that `resolve` should put into its input. `list_title` gives the list's own name from it.

    Raise Unclear about `field` if the person has to choose, and Refused if there is no such list and none may be made.
    """
    if found := match_list(name, names):
        return found
    is_exact = list_title(name) != name
    if may_be_new and is_exact:
        return f"“{list_title(name)}”"
    title, similar = _new_title(name), similar_lists(name, names)
    choices = {shorten(each, 40): each for each in similar}
    if similar and may_be_new:
        choices[f"New list: {shorten(title, 30)}"] = f"“{title}”"
        raise Unclear("You have a list with a similar name. Which do you mean?", field=field, choices=choices)
    if similar:
        raise Unclear("No list has that name. Which do you mean?", field=field, choices=choices)
    if not may_be_new:
        raise Refused("You have no such list. /lists shows those that you have.").quoting(name)
    return title


def _new_title(name: str) -> str:
    """Return the name for a new list, such as "Shopping" for "my shopping list"."""
    title = _AROUND.sub("", name)
    return (title[0].title() + title[1:])[:LONGEST_LIST_NAME] if title.split()[0].islower() else title


def _words(name: str) -> list[str]:
    """Return the words that tell a name from others, in their plain and singular form."""
    words = re.findall(r"[^\s.,:;!?'\"()/-]+", plain(name))
    words = [word for word in words if word not in FILLER] or words or [name]
    return [re.sub("(?<=...)s$", "", re.sub("(?<=..)ies?$", "y", word)) for word in words]


def _are_alike(words: list[str], others: list[str], least: float) -> bool:
    """Return whether each word is as alike as this to the other name's. Numbers must be the same."""
    return len(words) == len(others) and all(
        word == other or (not re.search(r"\d", word + other) and SequenceMatcher(None, word, other).ratio() >= least)
        for word, other in zip(words, others, strict=True)
    )


def _meaning(words: list[str]) -> set[str]:
    """Return the words, with all that are synonyms as the same one."""
    return {_GROUPS.get(word, word) for word in words}


_GROUPS = {word: group for group in SYNONYMS for word in _words(group)}
