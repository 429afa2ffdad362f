"""Reads a message as the answer to another plugin's question. Only the second call shows what its field takes."""

import datetime
import re
from collections.abc import Iterator, Mapping
from typing import Any

from sayso_runtime.interpreter import replies
from sayso_runtime.interpreter.background import Background
from sayso_runtime.interpreter.dates.words import CARDINAL, number
from sayso_runtime.interpreter.drafts import is_known
from sayso_runtime.interpreter.sentences import read_bare_schedule, read_sentence
from sayso_runtime.interpreter.small_talk import stock_reply
from sayso_runtime.interpreter.wishes import EditWish, FixedReply, ListWish, Wish
from sayso_runtime.interpreter.words import fold
from sayso_runtime.model.provider import Discard, OpenDraft, Situation

_NUMBER = re.compile(r"-?[0-9]{1,15}(?P<fraction>\.[0-9]{1,15})?")
_TRUTH = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}


def answered_draft(situation: Situation, otherwise: Wish) -> OpenDraft | Discard | None:
    """The draft whose question is being answered. `otherwise` is the message as read without it."""
    draft, (said, *more) = next(iter(situation.drafts), None), situation.said
    if not draft or is_known(draft) or draft.plugin not in situation.catalog or more or said.excerpt:
        return None
    if draft.awaiting in (None, "changes", "another try"):
        return None
    text, context = said.text.strip(), _context(situation)
    last = situation.earlier[-1].rpartition("\n")[2] if situation.earlier else ""
    # Any words can be an answer, so the question lapses once the talk has moved on.
    if not last.endswith(replies.ANSWER_AGAIN.text) and ("?" not in last or FixedReply(last) in vars(replies).values()):
        return None
    if fold(text) in _TRUTH or _NUMBER.fullmatch(text) or read_bare_schedule(text, context):
        return draft
    if (stock := stock_reply(text)) == replies.NOTHING_TO_DROP:
        return Discard(draft.name)
    sentence = read_sentence(text, context)
    is_other_request = sentence.requested or sentence.schedule or isinstance(otherwise, EditWish | ListWish)
    return None if stock or is_other_request else draft


def fill(draft: OpenDraft, situation: Situation, tool: Mapping[str, Any]) -> dict[str, Any] | FixedReply:
    """The call that gives the draft the first reading of the message that fits its field."""
    from sayso_shared.plugin_host.installed.setting_values import (
        schema_fault,  # Only installations with plugins pay for this.
    )

    offered = tool["input_schema"]["properties"]
    if draft.action not in offered["action"]["enum"] or draft.awaiting not in offered["input"]["properties"]:
        return replies.NOT_UNDERSTOOD
    schema, fault = offered["input"]["properties"][draft.awaiting], None
    for value in _readings(situation.said[0].text.strip(), _context(situation)):
        if not (fault := schema_fault(schema, value)):
            input = {draft.awaiting: value}
            return {"plugin": draft.plugin, "action": draft.action, "input": input, "revises": draft.name}
    is_plain = schema.get("type") in ("integer", "number") or "enum" in schema
    return FixedReply(f"That {fault if is_plain else 'does not fit'}. {replies.ANSWER_AGAIN.text}")


def _readings(text: str, context: Background) -> Iterator[object]:
    """The words themselves come first, so that a text field gets them as they are."""
    yield text
    yield (folded := fold(text))
    if folded in _TRUTH:
        yield _TRUTH[folded]
    elif found := _NUMBER.fullmatch(text):
        yield float(text) if found["fraction"] else int(text)
    elif re.fullmatch(CARDINAL, folded):
        yield number(folded)
    elif (when := read_bare_schedule(text, context)) and isinstance(when.date, datetime.date) and not when.rings:
        yield when.date.isoformat()


def _context(situation: Situation) -> Background:
    said = situation.said[0]
    return Background(datetime.datetime.combine(said.day, said.time), has_reminders=True)
