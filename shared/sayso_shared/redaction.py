"""Hides secrets and conversation text in what is about to be logged, by their names and by their shapes.

A plugin chooses what it logs, so every pattern must take linear time: each either starts only where a word starts, or
cannot fail once it has read far.
"""

import functools
import re
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

HIDDEN = "[hidden]"
LONGEST_NAME = 100

# These three read a name as lowercase words that are joined by `_`.
PRIVATE_NAME = re.compile(
    r"""(?x)
      (token|secret|passw(or)?d|passphrase|credential|authori[sz]ation|cookie|signature|jwt|bearer|sess(ion)?id)s?(_|$)
    | (^|_|api|access|secret|private)keys?(_|$)
    | (^|_)(o?auth|cred|pass|pwd|sig|hmac|otp|nonce|dsn|session|assertion|connection_?string)s?(_header|_value|_code)?$
    | (^|_)(text|body|bodie|prompt|payload|description)s?$
    """
)
ABOUT_A_SECRET = re.compile(r"_(ids?|count|limit|length|size|digest|fingerprint|names?|type|algorithm|at)$")
COUNTS_TOKENS = re.compile(r"(^|_)tokens(_|$)|token_usage$")
WORD_BREAK = re.compile(r"[^A-Za-z]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")

SECRET_SHAPE = re.compile(
    r"""(?x)
      (?<!\d)\d{5,}(:|%3[Aa])[\w-]{20,}                 # a bot token
    | (?<![A-Za-z])(sayso_agent_|gsk_|sk[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|whsec_|AIza)[\w-]{20,}
    | \b(AKIA|ASIA)[A-Z0-9]{16}\b                       # a key of Amazon's
    | \b[0-9a-f]{32}\.[A-Za-z0-9]{16}\b                 # a key of z.ai's
    | eyJ[\w-]{10,}[\w.-]*                              # a JWT
    | -----BEGIN[A-Z\ ]{1,30}PRIVATE\ KEY(?s:.*?)(-----END[A-Z\ ]*-*|\Z)
    | (?<=://)[^/\s]+(?=@)                              # a login in an address
    | (?i:bearer)(\s|%20|\+)++\S+
    | (?i:basic)\ ++(?!.?[a-z]*+(?![A-Z0-9+/=]))[A-Za-z0-9+/]{4,}=*   # base64, unlike the word in "basic settings"
    | (?<=hooks\.slack\.com/)\S+ | (?<=/api/webhooks/)\S+            # addresses that are their own secret
    | (?<=/login/)[\w-]+ | (?<=/calendar/)[\w-]+ | (?<=start=)[\w-]+ | (?<=[?&]code=)[^\s&]+
    """
)
# Nearly all that is logged: one short word, or correlation ids. Neither can hold one of those shapes, or a label.
HARMLESS = re.compile(r"[a-z_]{1,19}|(m[0-9]++_[0-9]++,?)++")
# A name and what joins it to its value, as in a query string, a header, JSON, a repr or a command line.
LABEL = re.compile(
    r"""(?x)
    (?<![\w-]) (?P<option>(?=--))? (?P<name>[\w-]++) \\*+["']?\]?
    (\ *+(?P<colon>:)\s*+ | \ *+(=|%3[Dd])\ *+ | (?(option)\ ++|(?!)))
    """
)
ENCLOSED = r"""
      \\*+"(\\.|[^"])*+"? | b?'(\\.|[^'])*+'?
    | (?!\[hidden\])[\[{(](?s:.*)                       # Its end could only be found by parsing it.
"""
COUNT = re.compile(r"\d{1,9}(?![\w:.-])")
VALUE_AFTER_EQUALS = re.compile(rf"(?x){ENCLOSED} | (;\ |[^\s&])++")
VALUE_AFTER_COLON = re.compile(rf"(?x){ENCLOSED} | .+")


def redact(value: Any) -> Any:
    """Return the value with whatever is private hidden, at any depth."""
    match value:
        case None | int() | float():
            return value
        case {"name": str(name), "value": _} if _is_private(name, is_count=False):
            return {**redact({key: item for key, item in value.items() if key != "value"}), "value": HIDDEN}
        case Mapping():
            return {_redact_text(str(name)): _redact_named(str(name), item) for name, item in value.items()}
        case [str(name), item]:  # Headers often come as pairs.
            return [_redact_text(name), _redact_named(name, item)]
        case list() | tuple() | set() | frozenset():
            return [redact(item) for item in value]
        case BaseException():
            return describe(value)
    return _redact_text(str(value))


def describe(error: BaseException) -> str:
    """Return an error's type and place. Its message is left out, since Postgres, pydantic and HTTP all quote values."""
    sqlstate = getattr(getattr(error, "orig", error), "sqlstate", None)
    frames = [f"{Path(frame.f_code.co_filename).name}:{line}" for frame, line in traceback.walk_tb(error.__traceback__)]
    return " ".join(filter(None, [type(error).__name__, sqlstate, " > ".join(frames[-20:])]))


def _redact_named(name: str, value: Any) -> Any:
    return HIDDEN if _is_private(name, is_count=_is_count(value)) else redact(value)


def _redact_text(text: str) -> str:
    if HARMLESS.fullmatch(text):
        return text
    text, kept, position = SECRET_SHAPE.sub(HIDDEN, text), [], 0
    for label in LABEL.finditer(text):
        if label.start() >= position and _is_private(label["name"], is_count=bool(COUNT.match(text, label.end()))):
            pattern = VALUE_AFTER_COLON if label["colon"] else VALUE_AFTER_EQUALS
            if value := pattern.match(text, label.end()):
                kept += [text[position : label.end()], HIDDEN]
                position = value.end()
    return "".join([*kept, text[position:]])


def _is_private(name: str, *, is_count: bool) -> bool:
    return _judge_name(name[-LONGEST_NAME:], is_count)


@functools.lru_cache(1024)
def _judge_name(name: str, is_count: bool) -> bool:
    words = WORD_BREAK.sub("_", name).strip("_").lower()
    if ABOUT_A_SECRET.search(words) or (is_count and COUNTS_TOKENS.search(words)):
        return False
    return bool(PRIVATE_NAME.search(words))


def _is_count(value: Any) -> bool:
    """Return whether the value is a whole number or None, or a mapping of only those."""
    return all(map(_is_count, value.values())) if isinstance(value, Mapping) else isinstance(value, int | None)
