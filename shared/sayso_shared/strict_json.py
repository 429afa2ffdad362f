"""Reads JSON from people and models so that it has one meaning and a bounded cost."""

import contextlib
import json
import math
import re
from collections.abc import Iterator
from typing import Any

import orjson

MAX_DEPTH = 32

# Skips strings and scalars up to the next bracket. It cannot fail or backtrack, so a scan is linear on any input.
_NEXT_BRACKET = re.compile(r'(?:[^"\[\]{}]++|"(?:[^"\\]++|\\.?)*+"?)*+(?:([\[{])|([\]}])|\Z)', re.DOTALL)


def loads(data: bytes | str) -> Any:
    """Parse UTF-8 JSON, or raise a ValueError that quotes none of it.

    It refuses nesting deeper than MAX_DEPTH, numbers that are not finite and duplicate keys. Strings may still hold
    NUL and lone surrogates.
    """
    try:
        text = data if isinstance(data, str) else data.decode()
        if next(_too_deep(text), None) is None:
            return _DECODER.decode(text)
    except ValueError:
        raise ValueError("not valid JSON with unique keys and finite numbers") from None
    raise ValueError(f"JSON nested deeper than {MAX_DEPTH} levels")


def salvage(data: bytes) -> Any:
    """Parse JSON that carries other people's bytes, where one odd part must not cost the rest.

    Bytes that are not UTF-8 become U+FFFD, and whatever is nested deeper than MAX_DEPTH becomes null. What is still not
    JSON raises a ValueError.
    """
    if data.count(b"[") + data.count(b"{") <= MAX_DEPTH:
        with contextlib.suppress(orjson.JSONDecodeError):  # Nearly always, there is nothing to salvage.
            return orjson.loads(data)
    text = data.decode(errors="replace")
    edges = [0, *_too_deep(text), len(text)]
    return json.loads("null".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=False)))


def _too_deep(text: str) -> Iterator[int]:
    """Yield in turn where each value that is too deep starts and ends."""
    if text.count("[") + text.count("{") <= MAX_DEPTH:
        return
    depth = 0
    for match in _NEXT_BRACKET.finditer(text):
        if match[1]:
            depth += 1
            if depth == MAX_DEPTH + 1:
                yield match.end() - 1
        elif match[2]:
            depth -= 1
            if depth == MAX_DEPTH:
                yield match.end()


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError
    return members


def _finite(literal: str) -> float:
    number = float(literal)
    if not math.isfinite(number):
        raise ValueError
    return number


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_float=_finite, parse_constant=_finite)
