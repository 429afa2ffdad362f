"""Finds clock times in a message, so that a date-only action never drops one silently."""

import re
from collections.abc import Iterator

_HOUR = r"(?:[01]?[0-9]|2[0-4])"
_MINUTE = r"[0-5][0-9]"
_DIAL = r"(?:1[0-2]|0?[1-9]|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_MINUTE_WORDS = r"(?:fifteen|thirty|forty[- ]five)"
_PART_OF_HOUR = r"(?:(?:a\s)?quarter|five|ten|twenty(?:[- ]five)?|5|10|20|25)"

# A `plain` form is a time wherever it stands. For the others, `_is_time` looks at the words around them.
_CANDIDATE = re.compile(
    rf"""(?<![\w:./$€£#])
    (?=[0-9@à]|{_DIAL}|a[t\s]|by|um|half|quarter|twenty|noon|mid)  # How they all start, so other words fail at once.
    (?:(?P<lead>(?:at|by|um|à)\s(?:about\s|around\s)?|@\s?))?
    (?:(?P<plain>
        {_DIAL}(?:[:.]?{_MINUTE}(?::{_MINUTE})?|[ -]{_MINUTE_WORDS})?\s?(?:[ap]\.m\b\.?|[ap]m)
      | {_HOUR}:{_MINUTE}\s?[ap]m
      | {_DIAL}\s(?(lead)|(?!1[0-2]|0[1-9])){_MINUTE}\s?(?:[ap]\.m\b\.?|[ap]m)
      | (?:{_DIAL}|{_HOUR})\s?o['\u2019\ ]?clock
      | {_DIAL}(?:[:.]{_MINUTE})?\sin\sthe\s(?:morning|afternoon|evening)
      | (?:half\spast|{_PART_OF_HOUR}(?:\sminutes)?\spast|(?:a\s)?quarter\s(?:to|after))\s{_DIAL}(?:\s?[ap]m)?
      | {_HOUR}(?:[:.]{_MINUTE})?\s?uhr
      | (?:0[0-9]|[7-9]|1[0-9]|2[0-3])h{_MINUTE})
    | (?P<colon>{_HOUR}:(?P<minute>{_MINUTE})(?::{_MINUTE})?)
    | (?P<named>(?:12\s)?(?:noon|midday|midnight) | {_DIAL}\s?-?ish)
    | (?(lead)(?P<number>
        (?:half|{_PART_OF_HOUR}\sto)\s{_DIAL} | {_DIAL}[ -]{_MINUTE_WORDS} | 0[0-9]{_MINUTE}
      | {_HOUR}\s(?:00|15|30|45)
      | (?:1[0-9]|2[0-3])(?:00|15|30|45) | [5-9](?:15|30|45)
      | {_HOUR}{_MINUTE}\s?(?:hours|hrs|h) | {_HOUR}(?:\.{_MINUTE}|h(?:{_MINUTE})?)? | {_DIAL})(?:\s?-?ish)?|(?!)))
    (?![\w%°/]|[:.,][0-9])""",
    re.IGNORECASE | re.VERBOSE,
)
_DAY = (
    r"(?:today|tonight|tomm?orr?ow|tmrw?|tmw|(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|weds?|thu|thurs?|fri"
    r"|sat|sun)"
)
_ENDS_PHRASE = re.compile(
    rf"\s?(?:$|[^\w\s$€£%°-]|-\s)|\n|\s(?:{_DAY}|on|this|next|every|to(?!\s[0-9])|and|with|for|about|at|in|sharp|please"
    r"|that|so|then|if|remind|i|or|instead|call|take|pay|buy|send|clean|pick|get|go|check|feed|email|make|put|meet"
    r"|each|once|twice|everyday|daily|(?:bi)?(?:week|month)ly|\w{3,6}days|until|till|starting|from|except|unless|only)\b",
    re.IGNORECASE,
)
_TIME_BEFORE = re.compile(rf"\b(?:{_DAY}|from|until|till|before|after|around)\s$", re.IGNORECASE)
_AMOUNT_BEFORE = re.compile(
    r"\b(?:look(?:s|ed|ing)?|priced?|valued|rated|capped|sell|sold|aged?|thermostat|volume|lives?)\s$",
    re.IGNORECASE,
)
# "Bake at 180" is no time, but "bake at 4" is.
_HUNDREDS_BEFORE = re.compile(r"\b(?:bake|roast|oven|set|keep|budget|cap)\s$", re.IGNORECASE)
# Verses, scores and ratios are written like times. Some books of the Bible are also people whom one calls.
_REFERENCE_BEFORE = re.compile(
    r"\b(?:scored?|won|lost|ratio|scale|aspect|odds|mix|dilute|verses?|chapter|section|surah?|quran|genesis|exodus"
    r"|leviticus|numbers|deuteronomy|kings|psalms?|proverbs|ecclesiastes|isaiah|jeremiah|acts|romans|corinthians"
    r"|galatians|ephesians|philippians|colossians|hebrews|revelation"
    r"|(?<!call\s)(?<!meet\s)(?<!with\s)(?:matthew|mark|luke|john|james|peter|daniel|timothy|samuel|joshua))"
    r"(?:\s(?:of|is|was|to))?:?\s$",
    re.IGNORECASE,
)
_TITLE = re.compile(
    r"\b(?i:(?:re)?watch|see|rent|stream|read|play|buy|download) [0-9:]+ (?:to )?[A-Z](?!\w*day|om)[a-z]"
)
_RATIO_AFTER = re.compile(r"\s(?:scale|ratio|aspect|model|monitor|screen|display|odds|dilution|mix)\b", re.IGNORECASE)
_ONLY_WHEN = re.compile(
    rf"\b(?:{_DAY}|the|this|that|next|for|about|around|before|after|remind|ring|make|set|please|sharp)\b", re.IGNORECASE
)
_LOOK_BACK = 24
_BETWEEN_JOBS = re.compile(r"[;\n]|(?<!\.[mM])[.!?]\s|\b(?:and|then|also)\b", re.IGNORECASE)


def find_clock_time(text: str) -> str | None:
    """Return the first unmistakable clock time, as typed."""
    return next((match[0] for match in clock_times(text)), None)


def without_other_jobs(text: str, subject: str) -> str:
    """Return a message that asks for several jobs, without the clauses that are plainly not about `subject`.

    Such a clause has words of its own besides a day and a time, and none of the subject's. In doubt, a clause stays.
    """
    own = _own_words(subject)
    clauses = [(clause, _own_words(clause)) for clause in _BETWEEN_JOBS.split(text)]
    if not any(words & own for _, words in clauses):
        return text
    return "\n".join(clause for clause, words in clauses if words & own or not words)


def _own_words(text: str) -> set[str]:
    return set(re.findall(r"\w{3,}", _ONLY_WHEN.sub(" ", _CANDIDATE.sub(" ", text)).casefold()))


def clock_times(text: str) -> Iterator[re.Match[str]]:
    """Return a match for each unmistakable clock time."""
    return filter(_is_time, _CANDIDATE.finditer(text))


def _is_time(match: re.Match[str]) -> bool:
    if match["plain"]:
        return True
    text, (start, end) = match.string, match.span()

    def follows(pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(text, max(0, start - _LOOK_BACK), start))

    if match["number"]:
        # "By 5" is more often an amount: "raise it by 5".
        is_amount = match["lead"].lower().startswith("by") or follows(_AMOUNT_BEFORE)
        is_amount |= bool(re.fullmatch("[0-9]{3,}", match["number"])) and follows(_HUNDREDS_BEFORE)
        return not is_amount and bool(_ENDS_PHRASE.match(text, end))
    if _RATIO_AFTER.match(text, end):
        return False
    if match["lead"] or follows(_TIME_BEFORE):
        return True
    if _TITLE.search(text, max(0, start - 10), end + 14):  # "Watch 3:10 to Yuma".
        return False
    if match["named"]:
        return bool(_ENDS_PHRASE.match(text, end))
    looks_planned = int(match["minute"]) % 5 == 0 or len(match["colon"]) >= len("00:00")
    return looks_planned and not follows(_REFERENCE_BEFORE)
