"""Reads one message as a todo, and tells when it is several."""

import re
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice, pairwise

from services.runtime.clock_times import clock_times
from services.runtime.interpreter.descriptions import as_description, take_request
from services.runtime.interpreter.due_dates import Role, choose_date, read_mentions
from services.runtime.interpreter.wishes import Todo, When
from services.runtime.interpreter.words import DETERMINER, Span, cut, fold, starts_with_errand

_MOST_PARTS = 12
_BULLET = re.compile(r"(?:[-*•\u2013]|[0-9]{1,2}[.)]|\[ ?\]) ")
_SEPARATOR = re.compile(
    r"(?:[,;]|(?<!\b[dm]r)(?<!\bmrs)[.!?])? (?:and|then|also|plus)(?: then| also)? |[,;] |(?<!\b[dm]r)[.!?] "
)
_TIME_LEAD = re.compile(
    r"\b(?:(?:from |between )?[0-9]{1,2}(?::[0-9]{2})? ?(?:-|to|and) ?"
    r"|(?:from|between|until|till|before|after|around|for) )$"
)
_TIME_TAIL = re.compile(r"(?: (?:sharp|in the (?:morning|afternoon|evening)|at night|utc|gmt|cet|[ecmp][sd]t))?\b")
_TIME_RANGE = re.compile(r" ?(?:-|to|and|or|until|till) ?")
_TIME_DESCRIBES = re.compile(rf"\b(?:{DETERMINER}|to) $")


@dataclass(frozen=True)
class Sentence:
    words: str
    """What is left without the request, the date and the time."""
    date: When | None
    requested: bool
    """Whether it asks for a todo in so many words."""
    timed: bool

    @property
    def description(self) -> str | None:
        return as_description(self.words)


def read_sentence(text: str, today: date) -> Sentence:
    text = " ".join(text.split())
    times = _time_spans(text)
    text = cut(text, times)
    when, spans = choose_date(read_mentions(text, today))
    words, requested = take_request(cut(text, spans))
    return Sentence(words, when, requested, timed=bool(times))


def read_todos(text: str, today: date) -> list[Sentence]:
    """Return one sentence, unless the text is clearly several todos."""
    lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
    items = [line[bullet.end() :] for line in lines if (bullet := _BULLET.match(line))]
    if len(items) > 1:
        heading = read_sentence("" if _BULLET.match(lines[0]) else lines[0], today)
        todos = [read_sentence(item, today) for item in items[:_MOST_PARTS]]
        return [replace(todo, date=todo.date or heading.date) for todo in todos]
    if 1 < len(lines) <= _MOST_PARTS and len(todos := _read_lines(lines, today)) > 1:
        return todos
    text = items[0] if items and len(lines) == 1 else " ".join(lines)
    if bounds := _bounds(text, today):
        edges = pairwise([(0, 0), *bounds, (len(text), len(text))])
        todos = [read_sentence(text[before[1] : after[0]], today) for before, after in edges]
        if len(todos := [todo for todo in todos if todo.description]) > 1:
            return todos
    return [read_sentence(text, today)]


def starts_another(todo: Todo | Sentence, sentence: Sentence) -> bool:
    """Whether a further line or message is a todo of its own, and not the rest of this one."""
    stands_alone = sentence.requested or starts_with_errand(sentence.words) or (sentence.date and todo.date)
    return bool(todo.description and sentence.description and stands_alone)


def _read_lines(lines: list[str], today: date) -> list[Sentence]:
    todos, text = [read_sentence(lines[0], today)], lines[0]
    for line in lines[1:]:
        if starts_another(todos[-1], sentence := read_sentence(line, today)):
            todos.append(sentence)
            text = line
        else:
            text = f"{text} {line}"
            todos[-1] = read_sentence(text, today)
    return todos


def _bounds(text: str, today: date) -> list[Span]:
    """The separators that come before a second request, or between two clauses that each have a date."""
    separators = [match.span() for match in islice(_SEPARATOR.finditer(fold(text)), _MOST_PARTS)]
    if not separators:
        return []
    dates = [reading.span for reading in read_mentions(text, today) if reading.role >= Role.FALLBACK]
    separators = [span for span in separators if not any(start <= span[0] < end for start, end in dates)]
    bounds = {span for span in separators if _opens_request(text[span[1] : span[1] + 100])}
    for (_, end), (start, _) in pairwise(dates):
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


def _time_spans(text: str) -> list[Span]:
    """The clock times with their prepositions, except where one names a thing: "the 9:15 train"."""
    folded = fold(text)
    spans: list[Span] = []
    for time in islice(clock_times(text), _MOST_PARTS):
        start, end = time.span()
        if tail := _TIME_TAIL.match(folded, end):
            end = tail.end()
        window = max(0, start - 30)
        if spans and _TIME_RANGE.fullmatch(folded, spans[-1][1], start):
            spans[-1] = (spans[-1][0], end)
        elif lead := _TIME_LEAD.search(folded, window, start):
            spans.append((lead.start(), end))
        elif not _TIME_DESCRIBES.search(folded, window, start):
            spans.append((start, end))
    return spans
