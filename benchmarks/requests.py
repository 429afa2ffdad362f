"""Scores the built-in interpreter on what requests ask for: `uv run python -m benchmarks.requests CASES.jsonl`.

Each line of the file has `text` and `operations`, a list of what counts as right: "create", "read", "update",
"delete", or null for no action. Each is read as a new person's first message.
"""

import argparse
import datetime
import json
import statistics
import time
from dataclasses import replace
from pathlib import Path

from sayso_plugins import BUILT_IN
from sayso_runtime.interpreter.loading import load_meanings
from sayso_runtime.interpreter.provider import Interpreter
from sayso_runtime.model.provider import INVOKE_TOOL, SELECT_TOOL, ModelRequest, Said, Situation, ToolCall

OPERATIONS = {
    (plugin.manifest.id, action.name): "read" if action.effect == "read" else action.operation
    for plugin in BUILT_IN
    for action in plugin.manifest.actions
}
CATALOG = ["todo", "reminder", "agenda", "lists"]


def operation(interpreter: Interpreter, text: str) -> str | None:
    """Make the two calls of a turn, and return the operation of the action that is called, if one is."""
    situation = Situation([Said(text, datetime.date(2030, 3, 6), time=datetime.time(10))], [], CATALOG)
    selected = interpreter.ask(ModelRequest("", [], {"name": SELECT_TOOL}, 0, situation))
    if not isinstance(selected, ToolCall):
        return None
    situation = replace(situation, plugin=selected.arguments["plugin"], nonce="nonce")
    invoked = interpreter.ask(ModelRequest("", [], {"name": INVOKE_TOOL}, 0, situation))
    return (
        OPERATIONS[invoked.arguments["plugin"], invoked.arguments["action"]] if isinstance(invoked, ToolCall) else None
    )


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
