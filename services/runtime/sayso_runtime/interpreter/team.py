"""Reads what a person asks of the others here: to take a todo over, or to share a list."""

import re
from dataclasses import replace

from sayso_runtime.interpreter import replies
from sayso_runtime.interpreter.background import Background
from sayso_runtime.interpreter.examples import TEAM_MEANINGS, Meaning
from sayso_runtime.interpreter.items import read_items
from sayso_runtime.interpreter.naming import list_called, take_list, trim
from sayso_runtime.interpreter.sentences import read_sentence
from sayso_runtime.interpreter.wishes import TEAM, AddWish, Call, Wish
from sayso_runtime.interpreter.words import starts_with_errand

_LIKELY, _SURE = 0.33, 0.4  # The scores that are enough with a name, and without one.
# Only a person can stand here, so the plugin gets even an unknown name, and says who there is.
_ANYBODY = re.compile(r"(?i)(?:^(?:give|assign|hand) #?\d+(?: over)? to|shar\w+ .* with) (?!every|any|all\b)(\w+)\W*$")
NUMBERS = re.compile(r"#?\d+(?:(?:[ ,&]|and)+#?\d+)*")
_DECISION = re.compile(r"(?i)(?:I )?(?:accept|decline)(?: it| (?:the|this|that) request)?\W*")
_LEADS = "if|whether|that|she|he|they|you|can|could|will|should|must|please|needs|has|to"
_JOINT = re.compile(rf"(?i)^(?: an? \w+(?=:| to ))?\W*(?:(?:{_LEADS}) )*")  # What leads from a name to the todo.


def read_team(text: str, background: Background) -> Wish | None:
    """Return None if the message asks nothing of anybody here. Each name in it is tried as the examples' Zed."""
    if _DECISION.fullmatch(text) and not background.at_hand:
        return replies.HOW_TO_SEE_INBOX
    anyone = "|".join(map(re.escape, background.teammates or _ANYBODY.findall(text))) or "(?!)"
    text = re.sub(rf"(?i)^(?:put|add) (.+) (?:on|to) ({anyone})['\u2019]s (?:to-?do )?list", r"ask \2 to \1", text)
    found = [*re.finditer(rf"@?\b({anyone})(?P<more> (?:and|&) (?:{anyone}))?(?![\w'\u2019])", text)][:4] or (None,)
    ranks = {name: background.rank(text.replace(name[0], "Zed") if name else text) for name in found}
    readings = [(scores.get(each, 0), each, name) for name, scores in ranks.items() for each in TEAM_MEANINGS[:-1]]
    score, meaning, name = max(readings, key=lambda each: each[0])
    before, after = (text[: name.start()], text[name.end() :]) if name else (text, "")
    rival = ranks[name].get(Meaning.MENTION, 0) if name else min(_SURE, background.likeliest(text)[1])
    is_verb = name and name[0] == name[1] and not before and _JOINT.sub("", after) == after[1:]  # "Mark 3 as done".
    if score < max(_LIKELY, rival) or (is_verb and meaning is Meaning.HAND_OVER) or "remind me" in before.lower():
        return None
    if meaning in (Meaning.WAITING, Meaning.INBOX):
        return Call(TEAM, "waiting", {}) if meaning is Meaning.WAITING else replies.HOW_TO_SEE_INBOX
    wish = _hand_over(before, name[1], after, background) if name and meaning is Meaning.HAND_OVER else None
    wish = wish or _about_list(meaning, before.rstrip() + after, name[1] if name else None, background)
    return replies.ONE_PERSON if wish and name and name["more"] else wish


def _about_list(meaning: Meaning, text: str, name: str | None, background: Background) -> Call | None:
    """Read a request about who is on a list. `name` is that of the person who has been cut out of the text."""
    rest, named = take_list(text, background)
    named = list_called(trim(rest, meaning), background) if named is None else named
    is_item = meaning is Meaning.UNSHARE and ((rest != text and trim(rest, meaning)) or background.find(name or text))
    if is_item or meaning is Meaning.HAND_OVER or (named is None and not re.search("lists|shar.* it ", text)):
        return None
    fields = {"list": named or None, "person": None if meaning is Meaning.MEMBERS else name}
    parting = "propose_remove" if name or re.search("(?i)shar|private|mine|every", rest) else "propose_leave"
    return Call(TEAM, {Meaning.SHARE: "propose_share", Meaning.UNSHARE: parting}.get(meaning, "members"), fields)


def _hand_over(before: str, name: str, after: str, background: Background) -> Wish | None:
    """Read what the named person is to do: the draft at hand, a saved todo, or a new one."""
    plain = replace(background, has_lists=False)  # A hand-over has no list, note or mark, so their words stay.
    asked = f"remind me {_JOINT.sub('', after)}"
    head, tail = read_sentence(before, plain), read_sentence(asked, plain)
    first, last = trim(head.words, Meaning.HAND_OVER), trim(tail.words, Meaning.HAND_OVER)
    words, when = first or last, head.schedule | tail.schedule
    if not words and isinstance(draft := background.at_hand, AddWish):
        return replace(draft, person=name, items=tuple(item.at(when) for item in draft.items))
    words = words or " ".join(f"#{todo.number}" for todo in background.meant)
    is_saved = words and not when and background.find(words) and (first or not starts_with_errand(tail.words))
    if not (first and last) and (is_saved or NUMBERS.fullmatch(words)):
        return Call(TEAM, "propose_give", {"todo": words, "person": name}, remark=replies.KEEPS_DAY if when else "")
    if first and not last and (assigned := re.search(r"(?i)\b(?:assign|delegate|hand over) (.+) to $", before)):
        asked = assigned[1]
    elif first or (head.requested and head.words):
        return None  # "I need to ask Ben to come" is the person's own errand.
    return AddWish(tuple(each.at(when | each.schedule) for each in read_items(asked, plain)), person=name)
