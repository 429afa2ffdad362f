"""Reads a message as the answer to another plugin's question. Only the second call shows what its field takes."""

import contextlib
import datetime
import re

from sayso_runtime.interpreter import replies
from sayso_runtime.interpreter.background import SURE, Background
from sayso_runtime.interpreter.corrections import may_answer, without_doubt
from sayso_runtime.interpreter.dates.words import CARDINAL, number
from sayso_runtime.interpreter.drafts import as_wish
from sayso_runtime.interpreter.examples import Meaning
from sayso_runtime.interpreter.plugin_requests import find_day_field
from sayso_runtime.interpreter.sentences import read_bare_schedule, read_sentence
from sayso_runtime.interpreter.wishes import TEAM, Call, Discard
from sayso_runtime.interpreter.words import fold
from sayso_runtime.model.provider import OpenDraft, Situation
from sayso_runtime.turns.events import Asked, FixedReply, Previewed
from sayso_runtime.turns.turn import AWAITING_CHANGES, AWAITING_RETRY
from sayso_shared import strict_json

_NUMBER = re.compile(r"-?[0-9]{1,15}(?P<fraction>\.[0-9]{1,15})?")
_AROUND_NAME = re.compile(r"(?i)^(?:not \w+, )?(?:to |with )?|(?:,? not| instead of) \w+\W*$| instead\W*$")
_TRUTH = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}


def read_answer(situation: Situation, background: Background) -> Call | Discard | FixedReply | None:
    """Return the wish to fill in, redate or discard another plugin's draft, or None if the message is not about it."""
    draft, (said, *more) = next(iter(situation.drafts), None), situation.said
    name = _AROUND_NAME.sub("", without_doubt(said.text)).strip(" .!")
    if draft and draft.plugin == TEAM and name in situation.teammates and not more:
        return Call(TEAM, draft.action, {"person": name}, draft.name)
    if draft and draft.plugin == TEAM and situation.teammates and draft.awaiting == "todo":
        return None  # "Give 1 to Ben" says it all again, and is no todo's name.
    if not draft or as_wish(draft) or draft.plugin not in situation.catalog or more or said.excerpt:
        return None
    if background.rank(text := said.text.strip()).get(Meaning.DROP, 0) >= SURE:
        return Discard(draft.name)
    if draft.awaiting in (None, AWAITING_CHANGES):
        return _redated(draft, text, situation, background)
    if draft.awaiting == AWAITING_RETRY or not _is_still_asked(draft, situation):
        return None
    is_value = _read_values(text, background) or read_bare_schedule(text, background)
    is_words = may_answer(text, background) and not read_sentence(text, background).requested
    return _fill(draft, text, situation, background) if is_value or is_words else None


def _redated(draft: OpenDraft, text: str, situation: Situation, background: Background) -> Call | FixedReply | None:
    """Read "no, Friday" under a plugin's preview."""
    is_latest = draft.awaiting or (situation.earlier and situation.earlier[-1].body == Previewed(draft.name))
    if not is_latest or not (
        read_bare_schedule(text, background) or background.rank(text).get(Meaning.CORRECT, 0) >= SURE
    ):
        return None
    actions = (action for plugin in background.plugins if plugin.id == draft.plugin for action in plugin.actions)
    field = next((find_day_field(action) for action in actions if action.name == draft.action), None)
    when = read_sentence(text, background).schedule
    if field and isinstance(when.date, datetime.date) and not when.rings:
        return Call(draft.plugin, draft.action, {field: when.date.isoformat()}, draft.name)
    return replies.SAY_IT_WHOLE


def _is_still_asked(draft: OpenDraft, situation: Situation) -> bool:
    """Return whether the draft's question was the last thing to happen.

    Any words can be an answer, so the question lapses once the talk has moved on.
    """
    last = situation.earlier[-1].body if situation.earlier else None
    return last.field == draft.awaiting if isinstance(last, Asked) else last == replies.ANSWER_AGAIN


def _fill(draft: OpenDraft, text: str, situation: Situation, background: Background) -> Call | FixedReply:
    """Return the call that gives the draft the first reading of the message that fits its field, or else a reply."""
    if situation.plugin is None:
        return Call(draft.plugin, draft.action, {})
    # Only installations with plugins pay for this.
    from sayso_shared.plugin_host.installed.setting_values import schema_fault

    field, values = draft.awaiting or "", _read_values(text, background)
    schema = situation.actions.get(draft.action, {}).get(field)
    if schema is None:
        return replies.NOT_UNDERSTOOD
    # The words come first, so that a text field gets them as they are.
    for value in (text, *values, [text], fold(text)):
        if not schema_fault(schema, value):
            return Call(draft.plugin, draft.action, {field: value}, draft.name)
    is_plain = schema.get("type") in ("integer", "number") or "enum" in schema
    return replies.does_not_fit(schema_fault(schema, values[0] if values else text) if is_plain else None)


def _read_values(text: str, background: Background) -> list[object]:
    """Return the truth, the number, the day or the JSON that the text spells, as its one reading, or else none."""
    if (folded := fold(text)) in _TRUTH:
        return [_TRUTH[folded]]
    if found := _NUMBER.fullmatch(text):
        return [float(text) if found["fraction"] else int(text)]
    if re.fullmatch(CARDINAL, folded):
        return [number(folded)]
    if text.startswith(("{", "[")):
        with contextlib.suppress(ValueError):
            return [strict_json.loads(text)]
    when = read_bare_schedule(text, background)
    return [when.date.isoformat()] if when and isinstance(when.date, datetime.date) and not when.rings else []
