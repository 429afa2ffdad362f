"""Reads the words by which a person names a saved todo: "#3", "the milk reminder", "it"."""

import re
from dataclasses import dataclass

from sayso.search import plain
from sayso_runtime.interpreter.descriptions import LIST, TODO
from sayso_runtime.interpreter.words import fold

_NUMBER = re.compile(rf"(?:(?:the )?(?:{TODO}|item) )?(?:number |no\.? ?)?(#?[0-9]{{1,9}})")
_POINTER = re.compile(rf"it|(?:that|this)(?: one)?|(?:an?|the|that|this|my) {TODO}|{TODO}|something|one")
_MARKED = re.compile(
    rf"(?:(?:the|my|that) )?(?:{TODO} (?:(?:about|for|to|called|named) |(?=\"))(?P<after>.+)|(?P<before>.+) {TODO})"
)
SEVERAL = re.compile(
    rf"#?[0-9]+(?:(?:,? and |, ?| ?[&-] ?)#?[0-9]+)+|(?:all |both )?(?:of )?(?:my |the )?(?:\w+ )?{TODO}s|{LIST}"
    r"|everything|all|them(?: all)?|all of them|both"
)
_ARTICLE = re.compile(r"(?:the|my|our|an?) ")


@dataclass(frozen=True)
class Reference:
    """The way in which a person has named a saved todo."""

    words: str | None
    """The todo's number or some of its words, or None if the person only points at it: "it"."""
    is_todo: bool
    """Whether it can mean nothing but a todo: "#3", "the milk reminder"."""


def names(words: str, description: str | None) -> bool:
    """Return whether the description has all of these words, as whole words."""
    wanted = set(re.findall(r"[#\w]+", plain(words)))
    return bool(wanted) and wanted <= set(re.findall(r"\w+", plain(description or "")))


def read_reference(text: str) -> Reference:
    folded = fold(text)
    if found := _NUMBER.fullmatch(folded):
        return Reference(found[1], is_todo=True)
    if not text or _POINTER.fullmatch(folded):
        return Reference(None, is_todo=True)
    if marked := _MARKED.fullmatch(folded):
        text = text[slice(*marked.span(marked.lastgroup or 0))]
    article = _ARTICLE.match(fold(text))
    words = text[article.end() if article else 0 :].removesuffix(" one").strip("\"'\u201c\u201d ")
    return Reference(words or None, is_todo=bool(marked))
