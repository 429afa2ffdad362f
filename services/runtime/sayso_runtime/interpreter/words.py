"""The vocabulary that several rules share. Every pattern in this package is matched against folded text."""

import re
import string
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

from dateutil.parser import parserinfo

Span = tuple[int, int]

_FOLD = str.maketrans(
    string.ascii_uppercase + "\u2018\u2019\u201c\u201d\u2013\u2014", string.ascii_lowercase + "''\"\"--"
)


def fold(text: str) -> str:
    """Lower-case English letters and straighten punctuation. Positions stay valid in the original."""
    return text.translate(_FOLD)


def one_of(words: str | Iterable[str]) -> str:
    """Return a pattern that matches any of these words, the longest first."""
    listed = words.split() if isinstance(words, str) else words
    return f"(?:{'|'.join(sorted(listed, key=len, reverse=True))})"


def split_once(joint: re.Pattern[str] | str, text: str) -> tuple[str, str]:
    """Return the text before and after the first match of a pattern. With no match, nothing comes after."""
    before, *after = re.split(joint, text, maxsplit=1)
    return before, "".join(after).strip()


# Days and months have capitals anyway, and people also give them to the words that lead up to one.
_CALENDAR_NAME = one_of(chain(*parserinfo.WEEKDAYS, *parserinfo.MONTHS))
_LEADS = one_of("today tonight tomorrow next this every each once twice daily weekly on at in by for from until")
_NO_TITLE = rf"(?i:{_CALENDAR_NAME}s?|{_LEADS})\b"
_TITLE_WORD = rf"(?:(?<=After )|(?!{_NO_TITLE}))[A-Z][a-z][\w']*"
_TITLE = re.compile(
    r"\b(?P<verb>(?i:(?:re)?(?:watch|read)|stream|(?<!pay )rent|play|download) )(?P<name>[0-9]+ [dwy]\w+s later"
    r"|(?i:(?<=watch )friday the 13th)"
    rf"|(?:[0-9]+|{_TITLE_WORD})(?:(?: (?:of|the|in|a)){{0,2}} {_TITLE_WORD})+)"
)
# Even "Every" may be part of a title, if a day follows: "buy Read Every Day on Friday".
_TITLE_BEFORE_DAY = re.compile(
    r"\b(?P<verb>(?:buy|order|borrow|return|read|watch) |(?=Every Day on))(?P<name>[A-Z][\w']+(?: [A-Z][\w']+)+)"
    r"(?= (?:(?:on|by|next|this) \w+day|today|tomorrow)\b)"
)


@lru_cache(32)
def hide_names(text: str) -> str:
    """Fold the text, and blot out its quotations and titles, whose words say nothing about when."""
    for pattern in (_TITLE_BEFORE_DAY, _TITLE):
        text = pattern.sub(lambda title: title["verb"] + "x" * len(title["name"]), text)
    return re.sub(r'"([^"]*)"', lambda quote: f'"{"x" * len(quote[1])}"', fold(text))


def cut(text: str, spans: Iterable[Span]) -> str:
    """Take the spans out, along with the commas and brackets that set them off."""
    kept, position = "", 0
    for start, end in sorted(spans):
        before = text[position:start].rstrip()
        kept = _append(kept, before.rstrip(" ,;-\u2013\u2014"))
        position = max(position, end)
        if before.endswith(",") and text.startswith(",", position):
            position += 1
    return _append(kept, text[position:])


def _append(kept: str, piece: str) -> str:
    piece = piece.strip()
    if kept.endswith("(") and piece.startswith(")"):
        kept, piece = kept[:-1].rstrip(), piece[1:].lstrip()
    return kept + piece if not kept or piece[:1] in ",.!?:;)" else f"{kept} {piece}"


POLITE = re.compile(r"(?i)^(?:(?:please|(?:can|could|would|will) (?:you|u)),? )+|,? please$")
DETERMINER = one_of("the a an my your his her our their its some these those")
OWNER = re.compile(r"(?:'s|s'|\b(?:my|your|his|her|our|their)) $")
"""A pattern for the end of the words before something that belongs to somebody."""

# These verbs only serve to tell a bare errand ("Buy milk") from chat. With a date or "remind me to", any words will do.
_ERRAND_VERBS = """
    add answer apply arrange ask assemble attend back backup bake book borrow bring brush build buy call cancel
    catch change charge chase check choose clean clear close collect complete confirm contact cook copy create cut
    decide declutter defrost delete deliver deploy deposit design discuss do donate download draft drink drive drop
    dry dust eat edit e-mail email empty exercise feed fetch file fill find finish fix fly fold follow get give go
    grab hand hang hire install invite invoice iron join learn leave listen lock look mail make march measure meet
    merge message mop move mow nudge open order organise organize pack paint pay phone pick ping plan plant play
    post practice practise prep prepare print publish purchase put read rebook record recycle refill register
    release remind remove rename renew rent repair replace reply report request reschedule research reserve respond
    restart restock return review revise ring run save scan schedule see sell send service set share ship shop sign
    sort start stop stretch study submit sweep switch take talk tell test text thank throw tidy top transfer try
    turn unload unpack update upgrade upload vacuum verify visit vote walk wash watch water wish withdraw work wrap
    write"""
_ERRAND = re.compile(
    rf"{one_of(_ERRAND_VERBS)}(?![\w'])"
    rf"|(?!{one_of('i you we he she they it that this what such not no for in on at to of with from about is was')} )"
    r"(?!(?:and|or|but|just|all|quite|have|love|like|hate) )[a-z-]{3,20} (?:the|my|our) \w"
)


def starts_with_errand(text: str) -> bool:
    """Return whether the text opens with a known verb, or has the shape of a command: "descale the kettle"."""
    return bool(_ERRAND.match(fold(text[:60])))
