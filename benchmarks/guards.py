"""Removes each guard in turn, in a copy of the source, and reports which tests notice. It fails if none does."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
MACHINE = "tests/promises/test_state_machine.py"


class Guard(NamedTuple):
    name: str
    file: str
    code: str
    without: str
    tests: str
    """Tried if the state machine does not notice."""


TAPS = "shared/sayso_shared/chat/sql/take_taps.sql"
FINISH_TURNS = "services/runtime/sayso_runtime/turns/sql/finish_turns.sql"
FINISH_ATTEMPTS = "services/executor/sayso_executor/sql/finish_attempts.sql"
CLAIM_DELIVERIES = "services/notifier/sayso_notifier/sql/claim_deliveries.sql"
ACCEPT = "shared/sayso_shared/chat/sql/accept_inputs.sql"
EDITS = "shared/sayso_shared/db/migrations/versions/0004_task_edits.sql"
APPROVALS = "shared/sayso_shared/db/migrations/versions/0003_approvals.sql"
MANY_WRITES = "tests/promises/test_many_writes.py"
MEMBERS = "tests/promises/test_members.py"
TASK_EDITS = "tests/promises/test_task_edits.py"
FUNCTIONS = "tests/promises/test_functions.py"
PREVIEWS = "tests/promises/test_previews.py"
BUTTONS = "tests/journey/test_buttons.py"
RACES = "tests/promises/test_races.py"
BATCHES = "tests/promises/test_batches.py"

GUARDS = [
    Guard("An update is stored once", ACCEPT, "key NOT IN (SELECT key FROM fresh)", "false", "tests/ingress"),
    Guard("Batches lock in order", ACCEPT, "ORDER BY chats.id", "", BATCHES),
    Guard("A button is its owner's", TAPS, " AND chat_id = sender.chat_id FOR", " FOR", BUTTONS),
    Guard("A second Approve does nothing", TAPS, "WHEN pressed_action = 'approve' THEN", "WHEN false THEN", BUTTONS),
    Guard("A closed button does nothing", TAPS, "WHEN state <> 'active' THEN", "WHEN false THEN", BUTTONS),
    Guard("A tap waits for unanswered messages", TAPS, "revision > answered OR ", "", BUTTONS),
    Guard("A preview expires", TAPS, " OR proposal.expires_at <= now()", "", BUTTONS),
    Guard("A failed turn holds back old previews", TAPS, "shown.revision < sender.unapplied", "false", BUTTONS),
    Guard("Approval checks authority", TAPS, "ELSE 'forbidden'", "ELSE 'approved'", RACES),
    Guard("Approval checks the contract", TAPS, "proposal.contract_digest NOT IN", "false AND '' IN", BUTTONS),
    Guard("A stale turn is dropped", FINISH_TURNS, "chats.revision = outcome.revision", "true", "tests/runtime"),
    Guard(
        "A turn's lease is its own", FINISH_TURNS, " AND chats.lease_generation = outcome.lease_generation", "", RACES
    ),
    Guard(
        "A revision closes the old preview",
        FINISH_TURNS,
        "SELECT presentation_id FROM closing)) AND state = 'active'",
        "SELECT presentation_id FROM closing)) AND false",
        BUTTONS,
    ),
    Guard("An attempt's lease is its own", FINISH_ATTEMPTS, "USING (id, lease_generation,", "USING (id,", RACES),
    Guard(
        "An attempt's lease ends",
        FINISH_ATTEMPTS,
        "attempts.lease_owner IS NOT NULL AND attempts.due_at > now()",
        "attempts.finished_at IS NULL",
        RACES,
    ),
    Guard("The writer checks authority", APPROVALS, "= proposal.id) IS NOT TRUE", "= proposal.id) IS NULL", RACES),
    Guard("A different task is no success", EDITS, "verdict := 'collision'", "verdict := 'finished'", RACES),
    Guard(
        "The executor checks the payload's hash",
        "services/executor/sayso_executor/approved.py",
        " != attempt.payload_hash",
        " is None",
        RACES,
    ),
    Guard(
        "The preview still reads the same",
        "services/executor/sayso_executor/approved.py",
        "== preview_hash",
        '!= ""',
        PREVIEWS,
    ),
    Guard("An edit needs its attempt's lease", APPROVALS, "lease_generation = generation AND ", "", TASK_EDITS),
    Guard(
        "An edit is the one that was approved",
        EDITS,
        "NOT covers_edit(payload, targets, edit, before, after)",
        "false",
        TASK_EDITS,
    ),
    Guard("A batch is all or nothing", EDITS, "RAISE SQLSTATE 'SY001'", "NULL", MANY_WRITES),
    Guard("A batch stops at a refusal", EDITS, "EXIT WHEN verdict <> 'finished';", "", MANY_WRITES),
    Guard("Each item of a batch has its own id", EDITS, " # place)", ")", MANY_WRITES),
    Guard("Each item was approved", EDITS, "WHEN NOT covers_new_task(", "WHEN false AND covers_new_task(", MANY_WRITES),
    Guard(
        "A list's edit was approved", EDITS, "IF NOT covers_list_edit(", "IF false AND covers_list_edit(", MANY_WRITES
    ),
    Guard(
        "One person's batches take turns",
        EDITS,
        "PERFORM lock_writers(ARRAY[approval.person_id], writes);",
        "NULL;",
        MANY_WRITES,
    ),
    Guard("Sharers are locked in order", FINISH_ATTEMPTS, "(SELECT count(*) FROM locked) >= 0", "true", MEMBERS),
    Guard(
        "An edit needs access",
        EDITS,
        "IF NOT EXISTS (SELECT FROM visible_tasks",
        "IF false AND EXISTS (SELECT FROM visible_tasks",
        MEMBERS,
    ),
    Guard(
        "Functions ignore temporary tables",
        "shared/sayso_shared/db/grants.py",
        "{schema}, pg_temp",
        "{schema}",
        FUNCTIONS,
    ),
    Guard(
        "A chat's messages leave in order",
        CLAIM_DELIVERIES,
        "), id\n",
        "), id DESC\n",
        RACES,
    ),
    Guard(
        "One chat has one item in a batch",
        "shared/sayso_shared/db/batching.py",
        " or key in batch:",
        ":",
        BATCHES,
    ),
]


def first_failure(copy: Path, tests: str) -> str | None:
    command = [sys.executable, "-m", "pytest", "-x", "-q", "-n0", "--tb=no", "--hypothesis-profile=unshrunk", tests]
    # Ahead of the installed packages, or the tests would run code that still has its guard.
    packages = [copy / "sayso", *copy.glob("*/sayso_*"), *copy.glob("services/*/sayso_*")]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(str(package.parent) for package in packages)}
    output = subprocess.run(command, cwd=copy, env=env, capture_output=True, text=True).stdout
    failed = re.search(r"^(?:FAILED|ERROR) \S+::(\w+)", output, re.MULTILINE)
    if not failed and " passed" not in output:
        raise RuntimeError(output)
    return failed[1] if failed else None


def main() -> None:
    unnoticed = 0
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "sayso"
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*"))
        for guard in GUARDS:
            if sys.argv[1:] and guard.name not in sys.argv[1:]:
                continue
            source = (copy / guard.file).read_text()
            if source.count(guard.code) != 1:
                raise RuntimeError(f"{guard.file} no longer has, exactly once: {guard.code}")
            (copy / guard.file).write_text(source.replace(guard.code, guard.without))
            noticed = "the state machine" if first_failure(copy, MACHINE) else first_failure(copy, guard.tests)
            (copy / guard.file).write_text(source)
            print(f"| {guard.name} | {noticed or 'NOTHING'} |", flush=True)
            unnoticed += noticed is None
    sys.exit(unnoticed)


if __name__ == "__main__":
    main()
