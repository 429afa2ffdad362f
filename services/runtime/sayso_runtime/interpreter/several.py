"""Tells when a message is several todos, and reads each."""

import re
from dataclasses import replace
from itertools import islice, pairwise

from sayso_runtime.interpreter.background import Background
from sayso_runtime.interpreter.dates.due_dates import Role, read_mentions
from sayso_runtime.interpreter.dates.times import read_times
from sayso_runtime.interpreter.dates.words import CARDINAL
from sayso_runtime.interpreter.descriptions import take_request
from sayso_runtime.interpreter.sentences import LONGEST, NOTICE, Sentence, read_sentence
from sayso_runtime.interpreter.wishes import TodoWish
from sayso_runtime.interpreter.words import Span, fold, starts_with_errand

_MOST_PARTS = 12
_BULLET = re.compile(r"(?:[-*•\u2013]|[0-9]{1,2}[.)]|\[ ?\]) ")
_SEPARATOR = re.compile(
    r"(?:[,;]|(?<!\b[dm]r)(?<!\bmrs)[.!?])? (?:and|then|also|plus)(?: then| also)? |[,;] |(?<!\b[dm]r)[.!?] "
)
_ABOUT_REPEAT = re.compile(rf"starting |beginning |until |except |{CARDINAL} times")


def read_todos(text: str, background: Background) -> list[Sentence]:
    """Return one sentence, unless the text is clearly several todos."""
    lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
    items = [line[bullet.end() :] for line in lines if (bullet := _BULLET.match(line))]
    if len(items) > 1:
        heading = read_sentence("" if _BULLET.match(lines[0]) else lines[0], background)
        todos = [read_sentence(item, background) for item in items[:_MOST_PARTS]]
        return [replace(todo, schedule=heading.schedule | todo.schedule) for todo in todos]
    if 1 < len(lines) <= _MOST_PARTS and len(todos := _read_lines(lines, background)) > 1:
        return todos
    text = items[0] if items and len(lines) == 1 else " ".join(lines)
    if bounds := _bounds(text, background):
        edges = pairwise([(0, 0), *bounds, (len(text), len(text))])
        todos = [read_sentence(text[before[1] : after[0]], background) for before, after in edges]
        if len(todos := [todo for todo in todos if todo.description]) > 1:
            return todos
    return [read_sentence(text, background)]


def starts_another(todo: TodoWish | Sentence, sentence: Sentence) -> bool:
    """Return whether a further line or message is a todo of its own, and not the rest of this one."""
    has_own_date = sentence.schedule.date and todo.schedule.date
    stands_alone = sentence.requested or starts_with_errand(sentence.words) or has_own_date
    return bool(todo.description and sentence.description and stands_alone)


def _read_lines(lines: list[str], background: Background) -> list[Sentence]:
    todos, text = [read_sentence(lines[0], background)], lines[0]
    for line in lines[1:]:
        if starts_another(todos[-1], sentence := read_sentence(line, background)):
            todos.append(sentence)
            text = line
        else:
            text = f"{text} {line}"
            todos[-1] = read_sentence(text, background)
    return todos


def _bounds(text: str, background: Background) -> list[Span]:
    """Return the separators before a second request, or between two clauses that each have a date or time."""
    separators = [match.span() for match in islice(_SEPARATOR.finditer(fold(text)), _MOST_PARTS)]
    if not separators or NOTICE.search(fold(text[-LONGEST:])):
        return []
    dates = [reading.span for reading in read_mentions(text, background.today) if reading.role >= Role.FALLBACK]
    separators = [span for span in separators if not any(start <= span[0] < end for start, end in dates)]
    separators = [span for span in separators if not _ABOUT_REPEAT.match(fold(text), span[1])]
    bounds = {span for span in separators if _opens_request(text[span[1] : span[1] + 100])}
    times = [each.span for each in read_times(text, None)] if background.has_reminders else []
    for (_, end), (start, _) in [*pairwise(dates), *pairwise(times)]:
        between = [span for span in separators if end <= span[0] and span[1] <= start]
        if between and bounds.isdisjoint(between):
            # In "buy salt and pepper today and cook on Friday", the separator beside a date is the one.
            bounds.add(
                max(between, key=lambda span: (span[0] == end or span[1] == start, starts_with_errand(text[span[1] :])))
            )
    return sorted(bounds)


def _opens_request(text: str) -> bool:
    words, requested = take_request(text)
    return requested and not text.startswith(words[:10])
