"""Scores the built-in interpreter on due dates: `uv run python -m benchmarks.dates CASES.jsonl`.

Each line of the file has `text`, `today`, and `expect`, which is a date or "ask".
"""

import argparse
import datetime
import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

from sayso_runtime.interpreter.loading import load_meanings
from sayso_runtime.interpreter.provider import Interpreter
from sayso_runtime.model.provider import INVOKE_TOOL, SELECT_TOOL, ModelRequest, Said, Situation, ToolCall

ASK = "ask"
VERDICTS = ("right", "wrong date", "asked needlessly", "should have asked")


def due_date(interpreter: Interpreter, text: str, today: datetime.date) -> str:
    """Make the two calls of a turn, and return the date that the person would see in a preview, or "ask"."""
    situation = Situation(said=[Said(text, today)], drafts=[], catalog=["todo"])
    selected = interpreter.ask(ModelRequest("", [], {"name": SELECT_TOOL}, 0, situation))
    if not isinstance(selected, ToolCall):
        return ASK
    situation = replace(situation, plugin=selected.arguments["plugin"], nonce="nonce")
    invoked = interpreter.ask(ModelRequest("", [], {"name": INVOKE_TOOL}, 0, situation))
    day: str = invoked.arguments["input"].get("date", "") if isinstance(invoked, ToolCall) else ""
    return day if day >= today.isoformat() else ASK  # The core asks about a missing or past date.


def verdict(expected: str, got: str) -> str:
    if got == expected:
        return "right"
    if ASK not in (expected, got):
        return "wrong date"
    return "asked needlessly" if got == ASK else "should have asked"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    path = parser.parse_args().cases
    try:
        cases = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]
        rows = [(case["text"], datetime.date.fromisoformat(case["today"]), case["expect"]) for case in cases]
    except (OSError, ValueError, KeyError, TypeError) as error:
        parser.error(f"{path} must be JSON lines with text, today and expect: {error}")
    interpreter, counts = Interpreter(load_meanings()), Counter[str]()
    for text, today, expected in rows:
        got = due_date(interpreter, text, today)
        counts[result := verdict(expected, got)] += 1
        if result != "right":
            print(f"{result}: {text!r} on {today:%a %Y-%m-%d}: expected {expected}, got {got}")
    print(f"{len(rows)} cases: " + " / ".join(f"{counts[name]} {name}" for name in VERDICTS))


if __name__ == "__main__":
    main()
