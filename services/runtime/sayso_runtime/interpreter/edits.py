"""Reads a request to complete, reopen, change or delete a saved todo, and tells it from an errand with that verb."""

import re
from dataclasses import dataclass

from sayso_runtime.interpreter import replies
from sayso_runtime.interpreter.background import Background
from sayso_runtime.interpreter.changes import read_change
from sayso_runtime.interpreter.descriptions import LIST, TODOS, without_courtesy
from sayso_runtime.interpreter.naming import SEVERAL, read_reference
from sayso_runtime.interpreter.sentences import read_sentence
from sayso_runtime.interpreter.wishes import EditWish, Verb
from sayso_runtime.interpreter.words import fold
from sayso_runtime.turns.events import FixedReply

_LONGEST = 600
_SURELY_TODOS = re.compile(rf"[0-9]|{TODOS}|list|^every")
_IT = r"(?P<todo>.+?)"
_DONE = r"(?:done|completed?|finished)"
_OPEN = rf"(?:not {_DONE}|undone|unfinished|incomplete|open)"
_OFF_LIST = rf"(?: of| from| on)?(?: {LIST})?"
_I_HAVE = r"i(?:'ve| have)?(?: (?:just|already|finally))?"
_DID = (
    r"(?:called|phoned|rang|emailed|texted|paid|bought|sent|booked|submitted|renewed|returned|posted|ordered|cleaned"
    r"|fed|watered|picked up|dropped off|took out|got(?= the )(?!.* today))"
)
_NO_CLAUSE = r"(?!.*\b(?:if|when|whether|once|until|after|before|sure|what|that \w+ \w+)\b)"


@dataclass(frozen=True)
class _Form:
    """One way of asking for an edit of a saved todo."""

    verb: Verb
    needs: str
    """What sets it apart from an errand: "nothing", "no date", a "todo" that is called one or has a number.
    For a "match", the words of a draft or an open todo will also do."""
    pattern: str


_FORMS = [
    _Form("reopen", "nothing", rf"(?:mark|set) {_IT} (?:as |to )?{_OPEN}(?: again)?"),
    _Form("reopen", "nothing", rf"{_NO_CLAUSE}{_IT} (?:isn'?t|is not|wasn'?t) {_DONE}(?: yet| after all)?"),
    _Form("reopen", "nothing", rf"(?:put|add) {_IT} back (?:on|to) {LIST}"),
    _Form("reopen", "no date", rf"(?:re-?open|untick|uncheck|unmark)(?: {_IT})?"),
    _Form("reopen", "todo", rf"(?:undo|restore) {_IT}"),
    _Form("complete", "nothing", rf"mark(?: {_IT})?? (?:as )?{_DONE}"),
    _Form("complete", "nothing", rf"(?:tick|cross|check|mark) off {_IT}{_OFF_LIST}"),
    _Form("complete", "nothing", rf"(?:tick|cross|check) {_IT} off{_OFF_LIST}"),
    _Form("complete", "nothing", rf"(?:i'?m |i am )?(?:all )?(?:done|finished)(?:(?: with|:) {_IT})?"),
    _Form(
        "complete", "nothing", rf"(?:{_I_HAVE} (?:did|done)|(?:{_I_HAVE} |just )?(?:finished|completed)) (?!not ){_IT}"
    ),
    _Form("complete", "nothing", rf"{_NO_CLAUSE}{_IT}(?: is| are|'s|:| -) (?:now |all |already )?{_DONE}(?: now)?"),
    _Form("complete", "todo", rf"(?:complete|finish|close) {_IT}"),
    _Form("complete", "match", rf"(?:done|did|tick) {_IT}"),
    _Form("complete", "todo", rf"{_IT},? {_DONE}"),
    _Form(
        "complete",
        "no date",
        rf"(?!.*\b(?:get|getting|have|be|well|not|nearly|almost|half|i)\b){_NO_CLAUSE}{_IT},? done",
    ),
    _Form("complete", "no date", rf"(?:{_I_HAVE} |just )?{_DID} {_IT}(?: already| today| yesterday)?"),
    _Form("complete", "nothing", rf"skip {_IT} (?:this (?:week|month|time)|(?:just )?once)"),
    _Form("delete", "nothing", rf"(?:i )?(?:don'?t|do not) need (?:to )?{_IT} (?:any ?more|after all)"),
    _Form("delete", "nothing", rf"(?:stop reminding me|don'?t remind me)(?: (?:about|of|to) {_IT})?(?: any ?more)?"),
    _Form("delete", "nothing", rf"(?:delete|remove|take|drop) {_IT} (?:from|off)(?: of)? {LIST}"),
    _Form("delete", "no date", rf"(?:delete|del|rm)(?: {_IT})?"),
    _Form("delete", "match", rf"(?:remove|cancel|stop|(?:scrap|forget(?: about)?)(?!.* (?:it|that|this)$)) {_IT}"),
    _Form("delete", "match", rf"{_IT} (?:(?:is |was |got |has been )?cancell?ed|is off)"),
    _Form("delete", "todo", rf"(?:drop|erase|clear|get rid of|turn off) {_IT}"),
]


def read_edit(text: str, background: Background) -> EditWish | FixedReply | None:
    """Return the edit that the text asks for, a reply if it cannot be made so, or None if it asks for none."""
    if len(text) > _LONGEST:
        return None
    text = without_courtesy(text)
    if change := read_change(text, background):
        return change
    for form in _FORMS:
        if not (found := re.fullmatch(form.pattern, fold(text))):
            continue
        named = text[slice(*found.span("todo"))]
        if found.start("todo") == 0 and read_sentence(text, background).requested and not read_reference(named).is_todo:
            continue  # "Remind me that the laundry is done".
        is_doubtful = form.needs in ("todo", "match")
        if SEVERAL.fullmatch(fold(named)) and (not is_doubtful or _SURELY_TODOS.search(fold(named))):
            return replies.ONE_AT_A_TIME
        sentence, reference = read_sentence(named, background), read_reference(named)
        # With "Cancel the gym" saved, those words are that errand again.
        if form.needs == "match" and background.is_todo(reference.words) and not background.is_todo(text):
            return EditWish(form.verb, reference.words)
        if not reference.is_todo and (is_doubtful or (form.needs == "no date" and sentence.schedule)):
            continue
        if sentence.schedule and not reference.is_todo:  # "I finished the report yesterday".
            reference = read_reference(sentence.words)
        return EditWish(form.verb, reference.words)
    return None
