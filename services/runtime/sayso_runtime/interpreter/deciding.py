"""Decides what one message asks for: the likeliest meaning that its words, and the person's todos, bear out."""

import re

from sayso_runtime.interpreter import replies
from sayso_runtime.interpreter.background import POSSIBLE, SURE, Background
from sayso_runtime.interpreter.corrections import read_beside
from sayso_runtime.interpreter.dates.words import ORDINAL
from sayso_runtime.interpreter.examples import Meaning, button_label, wording
from sayso_runtime.interpreter.naming import take_list, trim
from sayso_runtime.interpreter.plugin_requests import read_request, weigh_plugin
from sayso_runtime.interpreter.readers import READERS, put_off_ring
from sayso_runtime.interpreter.sentences import LONGEST, Sentence, read_sentence
from sayso_runtime.interpreter.team import read_team
from sayso_runtime.interpreter.wishes import REMINDER, AddWish, Call, Drafted, EditWish, Wish
from sayso_runtime.interpreter.words import fold, starts_with_errand
from sayso_runtime.model.provider import ReplyWithChoices
from sayso_runtime.turns.events import FixedReply
from sayso_shared.chat.replies import Choice

_EVIDENCE = 0.35
"""What a score gains from a sign that the encoder cannot see."""
_FAINT = 0.35
"""The score below which words with a day are taken for a new todo rather than for a change."""
_CLOSE = 0.04
"""The lead below which the likeliest meaning is in doubt."""
_PLAIN_REQUEST = re.compile(r"(?:please )?remind me (?:to|that) ")
_BARE_PLACE = re.compile(rf"(?:the )?{ORDINAL}(?: one)?\W*")
# Meanings so alike that a message's score is split between them.
_KIN = [
    (Meaning.ADD, Meaning.ENSURE),
    (Meaning.SHOW, Meaning.SEARCH),
    (Meaning.DELETE, Meaning.CLEAR, Meaning.DELETE_LIST),
]


def read_message(text: str, background: Background) -> Wish:
    """Return the wish that the message comes to, or the question of what it means."""
    plugins = {f"plugin:{plugin.id}": plugin for plugin in background.plugins}
    if background.picked in plugins:
        return read_request(plugins[background.picked], text, background)
    if picked := next((each for each in READERS if each == background.picked), None):
        return READERS[picked](picked, text, background) or replies.NOT_UNDERSTOOD
    if len(text) <= LONGEST and background.at_hand and (corrected := read_beside(background.at_hand, text, background)):
        return corrected
    if isinstance(background.at_hand, AddWish) and _BARE_PLACE.fullmatch(fold(text)):
        return replies.WHAT_CHANGE  # "The second one" does not say whether it should go, stay or change.
    if _PLAIN_REQUEST.match(fold(text)):  # This also works while there is no encoder.
        return _add(text, background)
    if len(text) <= LONGEST and (asked := read_team(text, background)):
        return asked
    wish = _add(text, background) if len(text) > LONGEST else _read_by_meaning(text, background)
    weights = {name: weigh_plugin(plugin, text, wish, background) for name, plugin in plugins.items()}
    if (name := max(weights, key=weights.__getitem__, default="")) and weights[name] >= 1:
        return read_request(plugins[name], text, background)
    if name and weights[name] >= SURE and background.may_ask:
        return _ask(Meaning.ADD, name, f"Use {plugins[name].display_name}")
    return wish


def _read_by_meaning(text: str, background: Background) -> Wish:
    sentence, scores = read_sentence(text, background), background.rank(text)
    if sentence.schedule and not (sentence.words or background.at_hand) and scores.get(Meaning.SHOW, 0) < SURE:
        return put_off_ring(sentence.schedule, background) if background.meant else _add(text, background)
    if not scores:
        is_plain = "remind me" in fold(text) and starts_with_errand(sentence.words)
        return _add(text, background) if is_plain else replies.NOT_READY
    readings: list[tuple[float, Meaning, Wish]] = []
    for meaning, score in weigh_meanings(text, sentence, background).items():
        if score < max(POSSIBLE, readings[0][0] - _EVIDENCE if readings else 0):
            break
        if wish := READERS[meaning](meaning, text, background):
            readings.append((score + _evidence(meaning, wish, text, sentence, background), meaning, wish))
            readings.sort(key=lambda each: -each[0])
    score, meaning, wish = next((each for each in readings if each[0] > 0), (0, Meaning.OTHER, replies.NOT_UNDERSTOOD))
    if _is_todo_after_all(score, meaning, wish, text, sentence):
        return _add(text, background)
    is_new = meaning is Meaning.ADD and isinstance(wish, AddWish) and not wish.revises
    if not background.may_ask or (is_new and (sentence.requested or _is_in_other_script(text))):
        return wish
    if is_new and background.at_hand and sentence.schedule and scores[Meaning.CORRECT] > 2 * POSSIBLE:
        return _ask(meaning, Meaning.CORRECT, "Change the draft")
    for near, rival, other in readings[1:]:
        is_close = near > score - _CLOSE and button_label(rival) != button_label(meaning)
        if (
            is_close
            and _differs(wish, other, background)
            and not _is_todo_after_all(near, rival, other, text, sentence)
        ):
            return _ask(meaning, rival, button_label(rival))
    return wish


def _is_todo_after_all(score: float, meaning: Meaning, wish: Wish, text: str, sentence: Sentence) -> bool:
    """Return whether a reading is so poor that a day, a time or a verb makes a new todo likelier."""
    if wish == replies.NOT_UNDERSTOOD:
        return bool(starts_with_errand(text) or sentence.schedule.time)
    is_change = isinstance(wish, EditWish) or (isinstance(wish, Call) and wish.plugin == REMINDER)
    is_timed_look = meaning is Meaning.SHOW and sentence.schedule.time  # A listing takes no time: "standup 9:30".
    is_faint = (is_change or is_timed_look) and score < _FAINT and trim(sentence.words, Meaning.MOVE)
    return bool(sentence.schedule and (is_faint or (wish == replies.CHAT and starts_with_errand(text))))


def _differs(wish: Wish, other: Wish, background: Background) -> bool:
    """Return whether the other wish would do something else. Two remarks do nothing, nor does a change to no todo."""
    if isinstance(other, EditWish) and other.verb == "change" and not other.revises:
        return other != wish and background.names_todo(other.chosen.get("todo", ""))
    return other != wish and not (type(wish) is type(other) is FixedReply)


def _ask(likeliest: Meaning, rival: str, label: str) -> ReplyWithChoices:
    """Return the question which of the two is meant. The rival is a meaning or a plugin, and has this label."""
    choices = [Choice(button_label(likeliest), "say", str(likeliest)), Choice(label, "say", str(rival))]
    return ReplyWithChoices(replies.WHICH_MEANING.name, replies.WHICH_MEANING.text, choices=choices)


def weigh_meanings(text: str, sentence: Sentence, background: Background) -> dict[Meaning, float]:
    """Return the meanings with their scores, the likeliest first, after allowing for the sentence's shape."""
    scores = {meaning: max(score, 0) for meaning, score in background.rank(text).items() if meaning in READERS}
    for kin in _KIN:
        first, *others = sorted(kin, key=lambda meaning: -scores[meaning])
        scores[first] += sum(scores[meaning] for meaning in others) / 2
    if _has_shape_of_todo(text, sentence, max(scores, key=scores.__getitem__), background):
        scores[Meaning.ADD] += _EVIDENCE
    return dict(sorted(scores.items(), key=lambda each: -each[1]))


def _add(text: str, background: Background) -> Wish:
    return READERS[Meaning.ADD](Meaning.ADD, text, background) or replies.NOT_UNDERSTOOD


def _has_shape_of_todo(text: str, sentence: Sentence, rival: Meaning, background: Background) -> bool:
    """Return whether the text is like a todo in a way that no example can show, since a todo can be about anything.

    It may have several lines, be in another script, or open with a verb that the likeliest meaning never has.
    """
    if "\n" in text or _is_in_other_script(text):
        return True
    words = sentence.words if sentence.schedule else text
    is_correction = rival in (Meaning.INSTEAD, Meaning.CORRECT) and background.at_hand
    is_about_todos = rival is Meaning.ALSO or is_correction or take_list(text, background, bare=False)[1] is not None
    return starts_with_errand(words) and not is_about_todos and fold(words).split()[0] not in wording(rival)


def _is_in_other_script(text: str) -> bool:
    letters = [character for character in text[:100] if character.isalpha()]
    return sum(letter.isascii() for letter in letters) < len(letters) / 2


def _evidence(meaning: Meaning, wish: Wish, text: str, sentence: Sentence, background: Background) -> float:
    """Return what the drafts and todos add to a score. "Make soccer weekly" is an errand unless soccer is saved."""
    if isinstance(wish, Drafted) and wish.revises:
        return _EVIDENCE / 3
    if isinstance(wish, Call) and wish.plugin == REMINDER and (named := wish.input.get("todo")):
        is_repeat = any(todo.repeat for todo in background.find(named))
        return _EVIDENCE if is_repeat and fold(named) != fold(sentence.words) else 0
    words = wish.chosen.get("todo", "") if isinstance(wish, EditWish) and meaning is not Meaning.CORRECT else ""
    names_list = take_list(text, background)[1] is not None
    if names_list or not re.search("[a-z]", fold(words)):
        return 0
    if trim(sentence.words) == words:  # No word of the message asks for this, which is too little to delete on.
        return -_EVIDENCE if meaning in (Meaning.DELETE, Meaning.CLEAR) else 0
    if not (starts_with_errand(text) and fold(text).split()[0] in wording(meaning)):
        return _EVIDENCE if meaning in (Meaning.MOVE, Meaning.NOTE, Meaning.COMPLETE) and background.find(words) else 0
    if background.find(text):  # With "Cancel the gym" saved, those words are that errand again.
        return -1
    return _EVIDENCE if background.find(words) else -_EVIDENCE / 2
