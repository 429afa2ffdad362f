"""Reads a message as new todos: where one ends and the next begins, and each one's list, note and mark."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from sayso.list_names import match_list
from sayso_runtime.interpreter.background import Background
from sayso_runtime.interpreter.dates.due_dates import find_dates
from sayso_runtime.interpreter.dates.several_times import find_several_times
from sayso_runtime.interpreter.dates.times import part_of_day, read_times
from sayso_runtime.interpreter.dates.words import CARDINAL
from sayso_runtime.interpreter.descriptions import as_description, take_request
from sayso_runtime.interpreter.naming import shopping_list, take_list
from sayso_runtime.interpreter.sentences import LONGEST, NOTICE, read_sentence
from sayso_runtime.interpreter.wishes import Item, Removed, Schedule, Vague
from sayso_runtime.interpreter.words import Span, cut, fold, hide_names, starts_with_errand

_BULLET = re.compile(r"(?:(?:[-*•\u2013☐]|[0-9]{1,2}[.)]|\[ ?\]) +)+|•")
_SEPARATOR = re.compile(
    r"(?:[,;]|(?<!\b[dm]r)(?<!\bmrs)[.!?])? (?:and|then|also|plus|&)(?: then| also)? |[,;] |(?<!\b[dm]r)[.!?] "
)
_PAIR = re.compile(r"salt and vinegar|mac(?:aroni)? and cheese|fish and chips|cheese and onion|sweet and sour")
_OUT_OF = re.compile(r"(?:we'?re|(?:we|i)(?:'ve)? r[au]n) out of (?=[^,]+(?:,| and) )")
_ABOUT_REPEAT = re.compile(rf"a half|again |every \w+ after|starting |beginning |until |except |{CARDINAL} times")
_GOES_ON = re.compile(r"\w+ (?:it|them|him|her|about)\b")  # "Buy a card and post it".
_NOTE = re.compile(r"(?<=\S)[,.;]?\s{1,9}(?:with (?:an?|the) )?notes?:\s*")
_MARK = re.compile(
    r"^(?:important|urgent)[:,!] |(?:[,.;] | - | \(|,? (?=it'?s ))(?:(?:it'?s|it is|this is|mark it(?: as)?) )?"
    r"(?:very )?(?:important|urgent)\)?[.!]*$"
)
_UNDATED = re.compile(r",? \(?(?:(?:with )?no (?:due )?date|without a date|some ?day)\)?[.!]?$|^some ?day[,:]? ")
_ONTO = re.compile(
    r"\b(?:on|onto|to|in|into|for(?= .*list)) "
    r"(?:(?:[\w'&-]+ ){0,4}(?:\w*list|calendar|agenda|schedule|diary|\w+s)\b|\w+\W?$)"
)
_SEVERAL_TO = re.compile(r"(?:,| and) [^,]{1,60} to (\w+)[.!]?$")  # "Add tea and jam to groceries" names a new list.
# What stands around the things that go on a list: "put ... too", "make sure ... is".
_PUTTING = re.compile(
    r"^(?:: ?|(?:can we|also|(?:i|we) (?:need|want)|make sure(?: that)?|add|put|place|stick|include"
    r"|(?:write|jot|mark)(?: down)?|(?:i|we)(?:'ve|'m|'re)?(?: r[au]n)? out of)(?: |:|$))+"
    r"|^(?:chuck|pop|bung|shove|throw|toss|whack|get(?! (?:the|my|back|up|rid) )) "
    r"(?!(?:out|away|to|in|by|over|round) )"
    r"|(?: (?:is|are|gets?|(?:needs? )?to (?:be|go)|put|added|for|too|as well"
    r"|(?:so |and )?(?:add|put) (?:it|that|them|those|some)))+$"
)


def read_items(text: str, background: Background, onto: str | None = None) -> list[Item]:
    """Return the todos that the text asks for, which is at least one. `onto` is their list if it names none."""
    text, *note = _NOTE.split(text, maxsplit=1) if background.has_lists else [text]
    first, *lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()] or [""]
    is_bulleted = sum(bool(_BULLET.match(line)) for line in (first, *lines)) > 1
    is_headed = bool(lines) and not _BULLET.match(first) and (is_bulleted or first.endswith(":"))
    known = match_list(first, background.list_names()) if lines else None
    first, name = ("", known) if known else _take_list(first, background)
    shared = Item(list=name or onto)
    if is_headed:
        heading = read_sentence(first, background)
        is_name = not (heading.requested or heading.schedule) and len(heading.words.split()) <= 2
        shared = Item(list=shared.list or (heading.words if is_name else None) or None).at(heading.schedule)
    else:
        lines = [first, *lines]
    lines = [line[bullet.end() :] if (bullet := _BULLET.match(line)) else line for line in lines]
    if len(lines) == 1:
        items = _read_line(lines[0], background, is_list=name is not None or bool(onto))
    else:
        items = [_read_item(line, background) for line in lines]
        if not (is_bulleted or is_headed or shared.list or sum(bool(item.description) for item in items) > 2):
            items = join_lines([], lines, background)
    items = [item for item in items if item.description] or items[:1]
    if note:
        items[-1] |= Item(note=note[0].strip())
    return [(shared if background.has_lists else Item(schedule=shared.schedule)) | item for item in items]


def join_lines(items: Sequence[Item], lines: Sequence[str], background: Background) -> list[Item]:
    """Return the items with further lines or messages, each of which goes on with the last todo or starts another."""
    items = list(items)
    for line in lines:
        sentence, item = read_sentence(line.removeprefix("to "), background), _read_item(line, background)
        last = items[-1] if items else None
        stands_alone = sentence.requested or (last and last.schedule.date and item.schedule.date)
        is_errand = starts_with_errand(sentence.words) and not line.startswith(("to ", "and "))
        if not last or (last.description and item.description and (stands_alone or is_errand)):
            items.append(item)
        elif last.description and item.description:
            joint = f"{line.split()[0]} " if line.startswith(("to ", "and ")) else ""
            items[-1] = last | replace(item, description=f"{last.description} {joint}{sentence.words}")
        else:
            items[-1] = last | replace(item, description=sentence.description)
    return items


def _take_list(line: str, background: Background) -> tuple[str, str | None]:
    """Return the line without the list that its todos go on, and that name. "Check my list" puts nothing on one."""
    puts = _PUTTING.match(fold(take_request(line)[0])) or _PUTTING.match(fold(line))
    rest, name = take_list(line, background, bare=bool(puts) or ":" in line)
    found = _SEVERAL_TO.search(fold(line)) if name is None and puts else None
    if found and not find_dates(found[1], background.today):
        rest, name = line[: found.start(1)].removesuffix(" to "), line[slice(*found.span(1))]
    if name is None and (out := _OUT_OF.match(fold(line))) and not find_dates(line, background.today):
        return (line[out.end() :], shopping_list(background) or "Shopping") if background.has_lists else (line, None)
    is_heading = line.endswith((":", f": {rest}")) or rest.startswith(":") or not rest
    if name is None or not (is_heading or _ONTO.search(fold(line))):
        return line, None
    rest = rest.lstrip(" ,") if _PUTTING.match(fold(rest.lstrip(" ,"))) else take_request(rest)[0]
    return cut(rest, [found.span() for found in _PUTTING.finditer(fold(rest))]), name


def _read_line(line: str, background: Background, *, is_list: bool) -> list[Item]:
    """Read a line as one todo, unless it lists things or errands, or its parts each have their own day or time."""
    if len(line) > LONGEST and not is_list:
        return [_read_item(line, background)]
    bounds = _own_bounds(line, _separators(line, background), background)
    following = zip(bounds, _parts(line, bounds)[1:], strict=True)  # "And remind me at 3" is no todo of its own.
    if bounds := [span for span, part in following if read_sentence(part, background).description]:
        items = [_read_item(part, background) for part in _parts(line, bounds)]
        if sum(bool(item.description) for item in items) > 1:
            # The first day holds for the others if it opens the line, or as in "vet Friday at 9 and gym at 11".
            first, is_heading = items[0].schedule, any(start == 0 for start, _ in find_dates(line, background.today))
            day = Item(schedule=Schedule(None if first.repeat or first.relative else first.date))
            return [day | item if is_heading or (first.time and item.schedule.time) else item for item in items]
    whole = _read_item(line, background, is_whole=not background.at_hand)
    words = whole.description or ""
    parts = _parts(words, separators := _separators(words, background))
    are_errands = all(map(starts_with_errand, parts)) and any(words[start] in ",;" for start, _ in separators)
    are_things = is_list and background.has_lists and (not starts_with_errand(words) or len(parts[0].split()) == 1)
    if len(parts) > 1 and (are_errands or are_things) and f'"{fold(words)}"' not in fold(line):
        return [replace(whole, description=as_description(part)) for part in parts]
    return [whole]


def _read_item(text: str, background: Background, *, is_whole: bool = False) -> Item:
    mark, undated = None, None
    if background.has_lists and len(text) <= LONGEST:
        text = cut(text, [mark.span()]) if (mark := _MARK.search(fold(text))) else text
        text = cut(text, [undated.span()]) if (undated := _UNDATED.search(fold(text))) else text
    sentence = read_sentence(text, background, is_whole=is_whole)
    schedule = Schedule(Removed.NONE) | sentence.schedule if undated else sentence.schedule
    if schedule.repeat and not schedule.time and part_of_day(text):  # "Every evening" is meant to ring.
        schedule = replace(schedule, time=Vague.TIME)
    return Item(sentence.description, schedule, important=True if mark else None)


def _separators(text: str, background: Background) -> list[Span]:
    """Return the commas and conjunctions that are no part of a date, of several times or of a repeat."""
    folded = hide_names(text)
    separators = [match.span() for match in _SEPARATOR.finditer(folded)]
    if not separators or NOTICE.search(folded[-LONGEST:]):
        return []
    whole = find_dates(text, background.today) + [found.span() for found in find_several_times(folded).values()]
    whole += [pair.span() for pair in _PAIR.finditer(folded)]
    separators = [span for span in separators if not any(start <= span[0] < end for start, end in whole)]
    return [span for span in separators if not _ABOUT_REPEAT.match(folded, span[1])]


def _own_bounds(text: str, separators: list[Span], background: Background) -> list[Span]:
    """Return the separators before a second request, or between two clauses that each have a date or time."""
    if not separators:
        return []
    bounds = {span for span in separators if _opens_request(text[span[1] : span[1] + 100])}
    dates = find_dates(text, background.today)
    times = list(read_times(text, None))
    errands = [span for span in separators if starts_with_errand(text[span[1] :]) and not _GOES_ON.match(text, span[1])]
    for (_, end), (start, _) in [*pairwise(dates), *pairwise(times), *pairwise(sorted(dates + times))]:
        between = [span for span in separators if end <= span[0] and span[1] <= start]
        between = [span for span in between if not _GOES_ON.match(text, span[1])] or between
        if between and bounds.isdisjoint(between):
            # In "buy salt and pepper today and cook on Friday", the separator beside a date is the one.
            bounds.add(max(between, key=lambda span: (span[0] == end or span[1] == start, span in errands)))
    # Among several todos, or after a time amid a series, a further errand does not share that day or time.
    ends = {end for start, end in dates + times if start}
    if bounds or (len(errands) > 1 and any(start == end for start, _ in errands for _, end in times)):
        bounds.update(span for span in errands if span[0] in ends or text[span[0]] in ",;")
    return sorted(bounds)


def _parts(text: str, bounds: list[Span]) -> list[str]:
    return [text[before[1] : after[0]] for before, after in pairwise([(0, 0), *bounds, (len(text), len(text))])]


def _opens_request(text: str) -> bool:
    words, requested = take_request(text)
    return requested and not text.startswith(words[:10])
