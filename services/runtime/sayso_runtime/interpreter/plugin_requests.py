"""Reads a message as a request to a plugin that the interpreter has no examples of, by what its manifest says."""

import datetime
import re
from collections.abc import Mapping
from functools import partial
from typing import Any

from sayso.manifest import ActionManifest, Manifest
from sayso_runtime.interpreter import replies
from sayso_runtime.interpreter.background import SURE, Background
from sayso_runtime.interpreter.examples import Meaning
from sayso_runtime.interpreter.naming import trim
from sayso_runtime.interpreter.sentences import read_sentence
from sayso_runtime.interpreter.wishes import AGENDA, AddWish, Call, Wish
from sayso_runtime.interpreter.words import POLITE, fold, split_once

# The likenesses at which two texts are on one subject, say much the same, and are as good as equal.
_RELATED, _ALIKE, _SAME = 0.3, 0.55, 0.85
_OPENING_WORDS = 4
_LOCATION = re.compile(r"(?<!\S)(?:~?/|https?://)\S*[^\s.,;:?!]")
_LOCATION_FIELD = re.compile(r"(?i)(?:path|file|dir|directory|folder|source|destination|url|uri)$")
_NO_CREATION = (Meaning.SHOW, Meaning.SEARCH, Meaning.COMPLETE, Meaning.DELETE, Meaning.CLEAR, Meaning.MOVE)
_split = partial(split_once, r"(?i):\s|\n| (?:saying|that says) ")
"""Parts a request from the content that is set off from it, as in "Add to Todoist: buy milk"."""


def weigh_plugin(plugin: Manifest, text: str, rival: Wish, background: Background) -> float:
    """Return 1 or more if the text is for this plugin, SURE or more if it may be, and less otherwise.

    `rival` is what the text comes to without plugins. Only the request counts, as its content could be any todo's.
    """
    request = _split(text)[0]
    about = [plugin.summary, *(_split(each)[0] for each in plugin.examples), *map(_purpose, plugin.actions)]
    likeness = max(background.likeness(request, each) for each in about)
    opening, address = _opening_likeness(plugin, request, background), _address(plugin, request)
    words = (plugin.display_name, *plugin.activation_hints)
    is_mentioned = likeness >= _RELATED and any(_mentions(request, each) for each in words)
    is_unclaimed = rival in (replies.CHAT, replies.NOT_UNDERSTOOD)
    # "What are my expenses?" has the form of a question about todos, but names a plugin that can answer it.
    if rival == Call(AGENDA, "list", {}) and _mentions(request, plugin.display_name):
        is_unclaimed = any(action.effect == "read" for action in plugin.actions)
    if address and (address.start() == 0 or request != text or likeness >= _RELATED):
        return 2 + likeness
    if opening >= _SAME or (is_unclaimed and (is_mentioned or likeness >= _ALIKE)):
        return 1 + likeness
    is_possible = is_mentioned or (likeness >= _ALIKE and opening >= _RELATED)
    return SURE + likeness / 2 if is_possible and isinstance(rival, AddWish) and not rival.revises else 0


def read_request(plugin: Manifest, text: str, background: Background) -> Wish:
    """Return the call of the plugin's likeliest action, with the fields that the text plainly gives."""
    request, content = _split(text)
    address = _address(plugin, request)
    rest = f"{request[: address.start()]} {request[address.end() :]}".strip() if address else request
    has_tools = any(action.server for action in plugin.actions)
    if has_tools and content and not rest:  # In "files: read /notes", the request comes after the name.
        rest, content = _split(content)
        request = rest
    only_creates = all(action.operation == "create" and not action.server for action in plugin.actions)
    is_other_job = address and any(background.rank(request).get(each, 0) >= SURE for each in _NO_CREATION)
    if only_creates and is_other_job and _opening_likeness(plugin, request, background) < _SAME:
        return replies.cannot_do(plugin)
    wanted = _LOCATION.sub("", rest).strip() if has_tools else rest
    action = max(plugin.actions, key=lambda each: _weigh_action(each, wanted or text, background))
    schemas = {name: _without_null(schema) for name, schema in action.schema["properties"].items()}
    texts = [name for name, schema in schemas.items() if _is_text(schema.get("items", schema))]
    required = [name for name in texts if name in action.schema.get("required", ())]
    located = _read_locations(rest, required) if action.server else {}
    fields: dict[str, Any] = {name: [each] if "items" in schemas[name] else each for name, each in located.items()}
    texts, required = ([name for name in names if name not in located] for names in (texts, required))
    if content:  # "A post for X: ..." names its field, or one of a field's values.
        targets = required[:1] or [name for name in texts if _mentions(request, name)]
        targets = targets or _likest(request, texts, background)
    else:
        content, targets = _after_opening(plugin, action, rest) if required else "", required[:1]
    for name, schema in schemas.items():
        named = [each for each in schema.get("enum", ()) if _mentions(request.removesuffix(content), str(each))]
        fields |= {name: named[0]} if len(named) == 1 else {}
    if day_field := find_day_field(action):
        sentence = read_sentence(content or rest, background)
        if isinstance(day := sentence.schedule.date, datetime.date) and not sentence.schedule.repeat:
            fields[day_field] = day
        # A time, a repeat or an unclear day has no field to go to, and so stays in the words.
        if content and not sentence.schedule.rings and (day_field in fields or not sentence.schedule):
            content = sentence.description or ""
    fields |= {name: [content] if "items" in schemas[name] else content for name in targets if content}
    return Call(plugin.id, action.name, fields)


def find_day_field(action: ActionManifest) -> str | None:
    """Return the name of the action's only field that takes a day."""
    days = [name for name, each in action.schema["properties"].items() if _without_null(each).get("format") == "date"]
    return days[0] if len(days) == 1 else None


def _weigh_action(action: ActionManifest, request: str, background: Background) -> tuple[bool, int, float]:
    """Return the action's rank. Among a server's tools, one whose whole name is in the request comes first."""
    words = action.name.split("_")
    is_named = action.server and len(words) > 1 and all(_mentions(request, word) for word in words)
    is_current = "deprecated" not in action.description.lower()
    return is_current, len(words) if is_named else 0, background.likeness(request, _purpose(action))


def _read_locations(request: str, fields: list[str]) -> dict[str, str]:
    """Return the paths and addresses in a request by field, if each has one and their order is plain."""
    names, found = [name for name in fields if _LOCATION_FIELD.search(name)], _LOCATION.findall(request)
    if len(found) != len(names) or " to ".join(found) not in request:
        return {}
    return dict(zip(sorted(names, key=lambda name: "destination" in name.lower()), found, strict=True))


def _likest(request: str, fields: list[str], background: Background) -> list[str]:
    """Return the one field whose name is most like the request, as "posts" is like "write a tweet", or none."""
    related = [name for name in fields if background.likeness(request, name) >= _RELATED]
    return sorted(related, key=lambda name: background.likeness(request, name))[-1:]


def _purpose(action: ActionManifest) -> str:
    return f"{action.name.removeprefix('propose_').replace('_', ' ')}: {action.description.partition('.')[0]}"


def _mentions(text: str, words: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(fold(words))}(?!\w)", fold(text)))


def _address(plugin: Manifest, request: str) -> re.Match[str] | None:
    """Return where the plugin is spoken to, as in "to Todoist". "Cancel my Todoist plan" only speaks of it."""
    name = re.escape(fold(plugin.display_name))
    place = rf"\b(?:to|in|into|on|from|with|via|using) (?:my )?{name}(?: list)?(?!\w)"
    return re.search(rf"^(?:ask |tell |use ){name}(?: to)?\b|^{name}(?:,|$)|{place}", fold(request))


def _openings(plugin: Manifest) -> list[str]:
    """Return the words with which a request to the plugin may begin. One word alone could begin anything."""
    requests = [_split(each) for each in plugin.examples if not each.startswith("/")]
    starts = [request if content else " ".join(request.split()[:_OPENING_WORDS]) for request, content in requests]
    return sorted((each for each in (*starts, *plugin.activation_hints) if " " in each), key=len)


def _opening_likeness(plugin: Manifest, request: str, background: Background) -> float:
    words, name = POLITE.sub("", request).split(), plugin.display_name
    # Without its name, "Add to Todoist" is much like "add to my list".
    openings = [each for each in _openings(plugin) if _mentions(request, name) or not _mentions(each, name)]
    return max((background.likeness(" ".join(words[: len(each.split())]), each) for each in openings), default=0)


def _after_opening(plugin: Manifest, action: ActionManifest, request: str) -> str:
    """Return what follows a hint, or the verb in "add milk". If neither opens the request, nothing is safe to take."""
    verbs = ("add", "put") if action.operation == "create" and not action.server else ()
    opening = next((each for each in (*_openings(plugin), *verbs) if fold(request).startswith(f"{fold(each)} ")), None)
    return request[len(opening) :].strip() if opening and trim(request[len(opening) :]) else ""


def _without_null(schema: Mapping[str, Any]) -> Mapping[str, Any]:
    kinds = [each for each in schema.get("anyOf", [schema]) if isinstance(each, dict) and each.get("type") != "null"]
    return kinds[0] if len(kinds) == 1 else {}


def _is_text(schema: object) -> bool:
    return isinstance(schema, dict) and schema.get("type") == "string" and not schema.keys() & {"enum", "format"}
