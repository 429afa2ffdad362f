"""Scores the built-in interpreter on what requests ask for: `uv run python -m benchmarks.requests CASES.jsonl`.

Each line of the file has `text` and `operations`, a list of what counts as right: "create", "read", "update",
"delete", or null for no action. Each is read as a new person's first message.
"""

import argparse
import datetime
import json
import statistics
import time
from pathlib import Path

from sayso_plugins import BUILT_IN
from sayso_runtime.dry_turns import DryTurns
from sayso_runtime.interpreter.loading import load_meanings
from sayso_runtime.interpreter.provider import Interpreter
from sayso_runtime.providers import ChosenProvider
from sayso_shared.plugin_host.registry import Registry

REGISTRY = Registry(BUILT_IN, off=["typefully"])
NOW = datetime.datetime(2030, 3, 6, 10, tzinfo=datetime.UTC)


def operation(interpreter: Interpreter, text: str) -> str | None:
    """Return the operation that `sayso understand` would print."""
    return DryTurns(ChosenProvider(interpreter), REGISTRY, "UTC").understand(text, NOW).operation


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--misreads", action="store_true", help="print each line that was misread")
    options = parser.parse_args()
    try:
        cases = [json.loads(line) for line in options.cases.read_text(encoding="utf-8").split("\n") if line.strip()]
        rows = [(case["text"], list(case["operations"])) for case in cases]
    except (OSError, ValueError, KeyError, TypeError) as error:
        parser.error(f"{options.cases} must be JSON lines with text and operations: {error}")
    if not rows:
        parser.error(f"{options.cases} has no cases")
    meanings, misread, milliseconds = load_meanings(), [], []
    for text, expected in rows:
        started = time.thread_time()
        got = operation(Interpreter(meanings), text)
        milliseconds.append(1000 * (time.thread_time() - started))
        if got not in expected:
            misread.append(got)
            if options.misreads:
                print(f"{text!r}: expected {' or '.join(map(str, expected))}, got {got}")
    right, created = 1 - len(misread) / len(rows), misread.count("create") / len(rows)
    print(f"{len(rows)} cases: {right:.1%} right, {created:.1%} wrongly a new todo")
    print(f"CPU time for a message: median {statistics.median(milliseconds):.1f} ms, most {max(milliseconds):.1f} ms")


if __name__ == "__main__":
    main()
