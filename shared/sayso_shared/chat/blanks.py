"""Marks the white space that a person could not see in a preview, although it matters in a file's text."""

import itertools
import re
import unicodedata

# All white space at either end of a value, and anywhere else what Telegram would drop or show as a space.
UNSEEN = re.compile(r"\A\s+|(?<!\s)\s+\Z|[\t\r\u2028\u2029]")
MARKS = {"\t": ("⇥", "tab"), "\r": ("[CR]", "carriage return"), "\n": ("↵", "line break"), " ": ("␣", "space")}


def mark_blanks(lines: dict[str, str]) -> dict[str, str]:
    """Return the lines with a mark in place of each unseen blank, and a further line that explains each mark."""
    shown = "\n".join(lines.values())
    marks, notes = {}, dict[str, str]()
    for blank in sorted({blank for text in lines.values() for run in UNSEEN.findall(text) for blank in run}):
        usual, name = MARKS.get(blank) or (f"[U+{ord(blank):04X}]", unicodedata.name(blank, "blank").lower())
        candidates = itertools.chain([usual], (f"[{name} {number}]" for number in itertools.count(1)))
        marks[ord(blank)] = mark = next(mark for mark in candidates if mark not in shown)
        label = f"{name.capitalize()}s"
        while label in lines or label in notes:
            label += " (note)"
        notes[label] = f"Each {mark} is {'an' if name[0] in 'aeiou' else 'a'} {name}."
    return {label: UNSEEN.sub(lambda run: run[0].translate(marks), text) for label, text in lines.items()} | notes
