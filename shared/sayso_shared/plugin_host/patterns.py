"""Reads a schema's patterns, which are written for JavaScript, with Python's `re`."""

import functools
import re
from typing import Any

from pydantic_core import SchemaError, SchemaValidator, core_schema

_PART = re.compile(
    r"(?P<before>-?)(?P<property>\\[pP]\{[\w=]+\})(?P<after>-?)"
    r"|\\u\{(?P<code>[0-9a-fA-F]{1,6})\}|\\k<(?P<group>\w+)>|\(\?<(?=\w)|\\.|[\[\]]"
)
NO_CHARACTER = "\udfff"
"""Half of a surrogate pair, which no storable text has. It keeps a set of characters from being empty."""


def for_python(pattern: str, text: str) -> str:
    r"""Return a pattern for `re` that matches in this text where the given one does. Raises `re.error`.

    `re` knows no Unicode property such as \p{L}, so each becomes those characters of the text that have it.
    """
    in_set = False

    def rewrite(part: re.Match[str]) -> str:
        nonlocal in_set
        if part["property"]:
            has_it = _property(part["property"]).isinstance_python
            found = re.escape("".join(filter(has_it, sorted(set(text))))) + NO_CHARACTER
            if in_set:  # A hyphen beside it must not make a range.
                return re.escape(part["before"]) + found + re.escape(part["after"])
            return f"{part['before']}[{found}]{part['after']}"
        if part["code"]:
            return rf"\U{part['code']:0>8}"
        if part["group"]:
            return f"(?P={part['group']})"
        in_set = {"[": True, "]": False}.get(part[0], in_set)
        return "(?P<" if part[0] == "(?<" and not in_set else part[0]

    return _PART.sub(rewrite, pattern)


def with_patterns_in_words(schema: Any) -> Any:
    """Return the schema with each pattern that `re` cannot read moved to a description, as providers refuse those."""
    if isinstance(schema, list):
        return [with_patterns_in_words(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    shown = {key: with_patterns_in_words(value) for key, value in schema.items()}
    if isinstance(pattern := shown.get("pattern"), str) and re.search(r"\\[pPu]\{|\(\?<\w", pattern):
        shown["description"] = f"{shown.get('description', '')} (pattern: {shown.pop('pattern')})".lstrip()
    return shown


@functools.lru_cache(256)
def _property(escape: str) -> SchemaValidator:
    try:
        return SchemaValidator(core_schema.str_schema(pattern=escape))
    except SchemaError:
        raise re.error("unknown Unicode property") from None
