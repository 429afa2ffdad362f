"""How much of an installed plugin's words is shown, in Sayso and in `sayso.testing`. Plugins do not use this module.

Whatever is cut says so.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from sayso.actions import Answer, Preview, Receipt, Shortcut
from sayso.calls import Question
from sayso.text import cut, shorten

MOST_LINES, MOST_BUTTONS, LONGEST_VALUE = 60, 20, 20_000
LONGEST_BUTTON, LONGEST_LABEL, LONGEST_TEXT = 40, 100, 500

Lines = list[tuple[str, str]]


def cut_answer(answer: Answer) -> Answer:
    return replace(
        answer,
        title=shorten(answer.title, LONGEST_LABEL),
        lines=_lines(answer.lines, answer.shortcuts),
        text=shorten(answer.text, LONGEST_TEXT),
        shortcuts=_shortcuts(answer.shortcuts, answer.lines),
    )


def cut_preview(preview: Preview) -> Preview:
    """Return the preview, cut to size. An input that this cuts from it gets a line of its own from the host."""
    # Its title is also on the button that approves it.
    return replace(
        preview, title=shorten(preview.title, LONGEST_BUTTON), lines=_by_label(_lines(preview.lines.items()))
    )


def cut_receipt(receipt: Receipt) -> Receipt:
    return replace(
        receipt,
        title=shorten(receipt.title, LONGEST_LABEL),
        lines=_by_label(_lines(receipt.lines.items(), receipt.shortcuts)),
        shortcuts=_shortcuts(receipt.shortcuts, receipt.lines.items()),
    )


def cut_question(question: Question) -> Question:
    text, choices = shorten(question.text, LONGEST_TEXT), list(question.choices.items())
    if more := _more(choices, MOST_BUTTONS, "choice"):
        text = f"{text} (Not shown: {more}.)"
    labels = _by_label([(shorten(label, LONGEST_BUTTON), label) for label, _ in choices[:MOST_BUTTONS]])
    return replace(question, text=text, choices={short: question.choices[label] for short, label in labels.items()})


def _lines(lines: Collection[tuple[str, str]], shortcuts: Sequence[Shortcut] = ()) -> Lines:
    """Return the lines that fit, and then one that counts the lines and buttons that do not."""
    kept = [(shorten(label, LONGEST_LABEL), cut(value, LONGEST_VALUE)) for label, value in _first(lines)]
    more = " and ".join(filter(None, [_more(lines, MOST_LINES, "line"), _more(shortcuts, MOST_BUTTONS, "button")]))
    return [*kept, ("Not shown", more)] if more else kept


def _first(lines: Collection[tuple[str, str]]) -> Lines:
    """Return the lines that fit, as text. A plugin may give a number."""
    return [(str(label), str(value)) for label, value in list(lines)[:MOST_LINES]]


def _more(things: Collection[object], most: int, noun: str) -> str:
    """Return words for the things past the limit, such as "3 more lines", or "" if there are none."""
    over = len(things) - most
    return f"{over:,} more {noun}{'s' if over > 1 else ''}" if over > 0 else ""


def _by_label(lines: Lines) -> dict[str, str]:
    """Return the lines by their labels. Those that were shortened to the same label are numbered, so none is lost."""
    found: dict[str, str] = {}
    for label, value in lines:
        free, number = label, 1
        while free in found:
            number += 1
            free = f"{label} ({number})"
        found[free] = value
    return found


def _shortcuts(shortcuts: Sequence[Shortcut], lines: Collection[tuple[str, str]]) -> list[Shortcut]:
    """Return the shortcuts that fit, without a target unless a tap may approve them at once.

    A tap approves only the plugin's own action, on input that the message shows. Any other gets a preview.
    """
    shown = "\n".join(f"{shorten(label, LONGEST_LABEL)} {value[:LONGEST_VALUE]}" for label, value in _first(lines))

    def may_approve(shortcut: Shortcut) -> bool:
        return "." not in shortcut.action and all(str(value) in shown for value in shortcut.input.values())

    return [
        replace(each, label=shorten(each.label, LONGEST_BUTTON), target=each.target if may_approve(each) else None)
        for each in shortcuts[:MOST_BUTTONS]
    ]
