"""Text that reads the same in a preview as it does once stored."""

import itertools
import re
import unicodedata

SPACES = re.compile("[ \t\r\n\u1680\u2028\u2029]+")
SELECTORS = "\ufe00-\ufe0f\u180b-\u180f\U000e0100-\U000e01ef"
# Invisible characters that spelling needs, in the places where it needs them.
NEEDED = re.compile(
    "\U0001f3f4[\U000e0030-\U000e0039\U000e0061-\U000e007a]{3,7}\U000e007f"  # a region's flag
    f"|(?<=[^\x00-\x7f{SELECTORS}])[{SELECTORS}]|(?<=[#*0-9])\ufe0f"  # one variation selector
    "|(?<=[^\x00-\x7f\u200c\u200d])[\u200c\u200d]{1,2}|(?<=[A-Za-z0-9])\u200c(?=[\u0600-\u06ff])"  # joiners
    "|[\u0600-\u0605\u06dd\u070f\u08e2]"  # format characters that are drawn
)
# Blank or ignorable, although their category does not say so.
BLANK = re.compile(f"[\u034f\u115f\u1160\u17b4\u17b5\u2065\u2800\ufff0-\ufff8\U000e0000-\U000e0fff{SELECTORS}]")
DROPPED_BY_TELEGRAM = "\u030a\u0333\u033f"
DIRECTION_MARKS = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"


def tidy(text: str) -> str:
    """Return the text in NFKC, trimmed, with each run of white space as one space.

    Fractions, superscripts and subscripts stay as they are, since NFKC would make 106 of 10⁶.
    """
    if not unicodedata.is_normalized("NFKC", text):
        runs = ((is_kept, "".join(run)) for is_kept, run in itertools.groupby(text, _is_fraction_or_script))
        text = "".join(run if is_kept else unicodedata.normalize("NFKC", run) for is_kept, run in runs)
    return SPACES.sub(" ", text).strip(" ")


def _is_fraction_or_script(character: str) -> bool:
    """Return whether the character is a fraction, superscript or subscript, or has one in it, as ㎡ does."""
    parts = unicodedata.decomposition(character).split()
    return any(
        part in ("<fraction>", "<super>", "<sub>") if part[0] == "<" else _is_fraction_or_script(chr(int(part, 16)))
        for part in parts
    )


def shorten(text: str, length: int) -> str:
    """Return the text as one line of at most `length` characters, ending in … if it was cut."""
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 1] + "…"


def cut(text: str, length: int) -> str:
    """Return the start of the text, with a note of how much is left out."""
    return text if len(text) <= length else f"{text[:length]}… ({len(text) - length:,} more characters)"


def hidden_character(text: str) -> str | None:
    """Return a description of the first character that a person could not see in a preview, or None."""
    if text.isascii() and text.isprintable():
        return None
    for character in NEEDED.sub("", text):
        category = unicodedata.category(character)
        if character in DIRECTION_MARKS:
            kind = "a text-direction mark"
        elif category in ("Cc", "Cs"):
            kind = "a control character"
        elif category == "Cf" or BLANK.match(character):
            kind = "an invisible character"
        elif character in DROPPED_BY_TELEGRAM:
            kind = "an accent that Telegram does not show"
        else:
            continue
        return f"{kind} (U+{ord(character):04X})"
    return None
