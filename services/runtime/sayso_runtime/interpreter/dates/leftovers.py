"""Finds words about when that the grammar left unread, so that half a schedule is never previewed as the whole."""

import re
from datetime import time
from difflib import SequenceMatcher

from sayso_runtime.interpreter.dates.reading import Reading
from sayso_runtime.interpreter.dates.words import CARDINAL, MONTH, ORDINAL, WEEKDAY
from sayso_runtime.interpreter.descriptions import take_request
from sayso_runtime.interpreter.wishes import Schedule, Vague
from sayso_runtime.interpreter.words import OWNER, fold, hide_names, one_of, starts_with_errand

_TOKEN = re.compile(r"\w+(?:[':.,/-]\w+)*|\S")
_READ = "\0"
"""What stands in the text for each word that the grammar has read."""

_NUMBER = rf"(?:{CARDINAL}|fifty|[0-9]?[¼-¾]|[0-9]{{1,4}}(?:[:.,/-][0-9]{{1,2}})?)"
_COUNT = rf"(?:{_NUMBER}|an?|half|few|couple(?: of)?|next|other|odd|even)"
_CLOCK_UNIT = r"(?:(?:hour|hr|minute|min|sec)s?|seconds)"
_DAY_UNIT = r"(?:(?:week|work)?day|week|fortnight|month|year)s?"
_CLOCK = (
    rf"(?:{_COUNT} ?{_CLOCK_UNIT}|{_NUMBER} ?(?:[ap]\.?m|o'clock|second)|[0-9]{{1,2}}[phd]"
    r"|[0-9]h[0-9]{2}|[0-9]{2}:[0-9]{2}z|at (?:dawn|dusk|sunrise|sunset|lunchtime|bedtime))"
)
_CALENDAR = (
    rf"(?:{_DAY_UNIT}|(?:{WEEKDAY}|weeknight|weekend|holiday|night)s?|{MONTH}|spring|summer|autumn|winter"
    rf"|(?:{ORDINAL}-(?:to-)?)?last|{ORDINAL}|penultimate|times|twice|thrice|x[0-9]+|semi-\w+ly)"
)
_OFTEN = one_of("every each alternate alternating except excluding unless skipping")
_JOINT = one_of("and or but plus minus less before after past prior until till from within starting ending")
_LEAD = rf"(?:{_OFTEN}|{_JOINT}|{one_of('at on in by during through then only not')})"
_GLUE = one_of(
    """the a an of to next this other odd even half quarter quarters few couple more end start middle business
    working bank public full whole row again about around earlier later early now oh time"""
)
_WORD = rf"(?:{_CLOCK}|{_CLOCK_UNIT}|{_CALENDAR}|{_NUMBER}|{_LEAD}|{_GLUE}|for)(?![\w'/-]|[.:,]\w)"
_RUN = re.compile(rf"(?<![\w'/.:#$€£@-]){_WORD}(?: {_WORD})*")
_OPENING = re.compile(r"(?:(?:to|about|for(?= (?:at|on|in) )) )*")
_CLOSING = re.compile(r"(?: (?:to|and|then|about|for|the|an?|at|on|in))*$")
_NOUN = re.compile(r" (?!(?:please|remind|i|so|if|that|with)\b)[\w%°$€£\u3300-\u33ff]")  # Or a unit's sign.
_SIGN = re.compile(
    rf"\b(?:{_OFTEN} |(?:{_NUMBER} times|twice) an? |semi-|[0-9]{{1,2}} ?pm\b|{_CLOCK} from now)"
    # "Check in for 2 nights" and "run for 30 minutes" say how long the errand takes.
    rf"|^(?=.*?\b(?:{_CLOCK}|{_COUNT} {_DAY_UNIT})\b){_LEAD} (?!(?:\S+ )?for )"
    rf"|^at (?:{_NUMBER} (?:oh )?{_NUMBER}|[0-9]{{1,2}}[:,.][0-9]+|half|(?:a )?quarter)\b"
    r"|^(?:with)?in (?:[1-9][05]|[0-9]+:[0-9]+)$"
)
# Beside a repeat, which a single word can change, less is needed.
_SIGN_BESIDE_REPEAT = re.compile(
    rf"^(?!for (?:the )?(?:{MONTH}|{_DAY_UNIT})|(?:until|from)$)"
    rf".*\b(?:{_CALENDAR}|{_OFTEN}|(?!and|or){_JOINT}|half|odd|even)\b"
)
_OFFSET = re.compile(
    r"\b(?:minute|min|hour|hr|(?:week|work)?day|night|week|month)s? (?:before|after|prior|earlier|early|later)\b"
)
_LEADS_ON = re.compile(
    rf"\b(?:{_CLOCK}|{ORDINAL}) (?:{_JOINT}|to)(?: the)?$|\b(?:half|quarter|{_NUMBER}) (?:past|till?)$|^twice$"
)
_GOES_ON = re.compile(rf"(?:(?:[01][0-9]|2[0-3])?[0-5][05]|{_NUMBER} times|at {_NUMBER}|and a (?:half|quarter))$")
_AMOUNT = re.compile(r"\b[0-9]+ ?[a-z]+ $")  # "Run 5 km in 30 minutes".
_OBJECT = re.compile(rf"(?:the|last) (?:{_DAY_UNIT}|weekend)|{MONTH}")  # "Plan the week every Sunday".
_ABOUT_REPEAT = re.compile(rf"\b(?:{_OFTEN}|times|twice|semi|{WEEKDAY}s)\b")
_ABOUT_TIME = re.compile(rf"\b(?:{_CLOCK}|{_CLOCK_UNIT})\b|^at [0-9]")
_HALF_OF_DAY = re.compile(r"[0-9] ?[ap]\.?m\b(?! [0-9])|\b0[0-9]:")
_IN_ENGLISH = re.compile(r"\b(?:at|the|with|my|and|appt|mtg)\b")
_ENGLISH_WHEN = re.compile(r"\b(?:\w+day|tomorrow|tonight|every|daily|weekly|next|on|by)\b")
_FOREIGN_WORDS = one_of(
    """morgen imorgen imorgon morgon übermorgen domani mañana manana amanhã jutro huomenna
    heute montag dienstag mittwoch donnerstag freitag samstag sonnabend sonntag woche wochen monat jahr täglich
    wöchentlich monatlich jede jeden jedes nächste nächsten abend nachmittag früh januar februar märz
    oktober dezember demain aujourd'hui lundi mardi mercredi jeudi vendredi samedi dimanche semaine mois jours chaque
    tous toutes prochain prochaine soir matin janvier février juin juillet août septembre octobre décembre"""
)
_FOREIGN_WHEN = re.compile(rf"\b(?:{_FOREIGN_WORDS}s?\b(?! gras)|(?<![0-9i] )(?:am|le|zum) [0-9])")
# These are English words or names too, so they count only where nothing is plainly English.
_MAYBE_FOREIGN_DAY = re.compile(r"\b(?:mo|di|mi|do|fr|sa|so)\.? [0-9]+:|[0-9]\.? (?:mars|avril|mai|ju[nl]i|novembre)\b")
_UNKNOWN_DAY = re.compile(
    r"\b(?:(?:on|next|all(?! day)|most|each|eve?ry) (?:[\w']+ ){0,3}?(?:\w*day|week|term|anniversary)s?"
    r"|(?:in week|wk) [0-9]+)(?= (?:to|about|that)\b|[,.!]|$)"
)


def ask_about_unread(reading: Reading, text: str) -> None:
    """Make vague whatever the words that were not read may change, and say which they are. `text` is the whole."""
    schedule, words = reading.schedule, take_request(reading.text)[0]
    is_bare_time = isinstance(schedule.time, time) and not (schedule.date or schedule.repeat)
    is_in_figures = schedule and re.sub(r"(?i)[^a-z]", "", text) == re.sub(r"(?i)[^a-z]", "", reading.text)
    says_when = _FOREIGN_WHEN.search(hide_names(text).lower()) and not _ENGLISH_WHEN.search(fold(text))
    if says_when or ((is_bare_time or is_in_figures) and _is_foreign(text, words, reading)):
        # The words may also say which half of the day it is.
        is_sure = not isinstance(schedule.time, time) or schedule.time.hour > 12 or _HALF_OF_DAY.search(fold(text))
        reading.take(date=Vague.DATE, time=schedule.time if is_sure else Vague.TIME)
        reading.take(remark=f"I read only English, so I can't tell whether “{words}” says when.")
    elif not _take_leftover(reading, text) and is_bare_time and (day := _UNKNOWN_DAY.search(reading.folded)):
        reading.take(date=Vague.DATE, remark=f"I couldn't work out “{reading.text[day.start() : day.end()]}”.")


def _take_leftover(reading: Reading, text: str) -> bool:
    """Take out the words about when that the grammar has left, and return whether there were any.

    They are a run of the words that schedules are made of, which opens as a schedule does ("on the second") or leads
    on to what was read ("3 days before"). A run that a noun follows or somebody owns is a name: "my sister's 30th".
    """
    if not _RUN.search(reading.folded):
        return False
    schedule, (marked, folded) = reading.schedule, _mark_read(text, reading.text)
    spans = [span for run in _RUN.finditer(folded) if (span := _unread(run, repeats=bool(schedule.repeat)))]
    if not (words := " … ".join(marked[start:end] for start, end in spans)):
        return False
    if _ABOUT_REPEAT.search(said := fold(words)) or (schedule.repeat and not _ABOUT_TIME.search(said)):
        reading.take(date=None, repeat=Vague.REPEAT)
    elif _ABOUT_TIME.search(said) or not re.search(rf"\b{_CALENDAR}\b", said):
        is_delay = said.startswith(("in ", "within ", "after ")) and not (schedule.date or schedule.repeat)
        reading.take(date=reading.background.today if is_delay else schedule.date, time=Vague.TIME, later_times=None)
    elif schedule in (Schedule(), Schedule(Vague.DATE, schedule.time)):  # The day is asked for anyway.
        return True
    else:
        reading.take(date=Vague.DATE)
    reading.text = marked
    reading.take(spans + [read.span() for read in re.finditer(_READ, marked)], remark=f"I couldn't work out “{words}”.")
    return True


def _is_foreign(text: str, rest: str, reading: Reading) -> bool:
    """Return whether `rest` has mostly strange words or a foreign day, and the text nothing plainly English."""
    if starts_with_errand(rest) or _IN_ENGLISH.search(fold(text)):
        return False
    words = re.findall(r"[^\W\d]{3,}|(?![\0-\u024f])[^\W\d]+", rest)
    known = [word for word in words if word.isascii() and (len(words) == 1 or reading.background.knows_word(word))]
    return 2 * len(known) < len(words) or bool(_MAYBE_FOREIGN_DAY.search(fold(text)))


def _mark_read(text: str, rest: str) -> list[str]:
    """Return the text, and the same with its names hidden, with a mark for each stretch that is not in `rest`."""
    tokens, texts = list(_TOKEN.finditer(text)), [text, hide_names(text)]
    matcher = SequenceMatcher(None, [token[0] for token in tokens], _TOKEN.findall(rest), autojunk=False)
    for change, start, end, _, _ in reversed(matcher.get_opcodes()):
        if change != "equal" and any(token[0][0].isalnum() for token in tokens[start:end]):
            texts = [each[: tokens[start].start()] + _READ + each[tokens[end - 1].end() :] for each in texts]
    return texts


def _unread(run: re.Match[str], *, repeats: bool) -> tuple[int, int] | None:
    """Return where the run speaks of when, if it does."""
    folded, (start, end) = run.string, run.span()
    start += len(opening[0]) if (opening := _OPENING.match(run[0])) else 0
    words, is_before_read = folded[start:end], folded.startswith(f" {_READ}", end)
    if _OFFSET.search(words) and (repeats or _SIGN.search(f"{words} ") or not _NOUN.match(folded, end)):
        return start, end
    if OWNER.search(before := folded[max(0, start - 20) : start]) or _OBJECT.fullmatch(words):
        return None
    if words.startswith("in ") and _READ in folded and _AMOUNT.search(before):
        return None
    if is_before_read and (_LEADS_ON.search(words) or (repeats and _SIGN_BESIDE_REPEAT.match(words))):
        return start, end
    if before == f"{_READ} " and re.fullmatch(rf"at {CARDINAL}", words):  # "Tomorrow at 9 standup".
        return start, end
    whole = _CLOSING.sub("", words)
    is_name = (
        whole == words
        and _NOUN.match(folded, end)
        and (words.endswith(" of") or not starts_with_errand(folded[end + 1 :]))
    )
    follows_read = folded.endswith((f"{_READ} ", f"{_READ}, "), 0, start)
    is_sign = _SIGN.search(whole) or (
        follows_read and (_GOES_ON.match(whole) or (repeats and _SIGN_BESIDE_REPEAT.match(whole)))
    )
    return (start, start + len(whole)) if is_sign and not is_name else None
