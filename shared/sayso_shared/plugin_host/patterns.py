"""Reads a schema's patterns, which are written for JavaScript, and matches them in a bounded time."""

import re
import time
from dataclasses import dataclass

import regex

MATCHING_SECONDS = 0.1

_JAVASCRIPT = re.compile(r"\\u\{(?P<code>[0-9a-fA-F]{1,6})\}|\\k<(?P<group>\w+)>|\\.")
_BEYOND_RE = re.compile(r"-?(?P<property>\\[pP]\{[\w=]+\})-?|(?P<named>\(\?<(?=\w))|\\.")


@dataclass
class Matcher:
    """The matcher of one input's texts. They share its time, since a pattern can backtrack for hours on a short one."""

    seconds_left: float = MATCHING_SECONDS

    def matches(self, pattern: str, text: str) -> bool:
        """Return whether the pattern is found in the text before the time is used up."""
        if self.seconds_left <= 0:
            return False
        compiled, started = regex.compile(_for_python(pattern)), time.thread_time()
        try:
            return bool(compiled.search(text, timeout=self.seconds_left))
        except TimeoutError:
            self.seconds_left = 0
            return False
        finally:
            self.seconds_left -= time.thread_time() - started


def check_pattern(pattern: str) -> None:
    """Raise `re.error` or `regex.error` unless this is a pattern.

    `re` is asked, since `regex` writes out every counted repeat as it compiles, which can take any amount of memory.
    """

    def for_re(part: re.Match[str]) -> str:
        if part["property"]:
            regex.compile(part["property"])
            return "a"
        return "(?P<" if part["named"] else part[0]

    re.compile(_BEYOND_RE.sub(for_re, _for_python(pattern)))


def _for_python(pattern: str) -> str:
    def rewrite(part: re.Match[str]) -> str:
        if part["code"]:
            return rf"\U{part['code']:0>8}"
        return f"(?P={part['group']})" if part["group"] else part[0]

    return _JAVASCRIPT.sub(rewrite, pattern)
