"""What an admin does on the command line, and what retention does by itself."""

import asyncio
import time
from pathlib import Path
from subprocess import DEVNULL

import psutil

from benchmarks.features.person import DATE
from benchmarks.features.timing import Stopwatch
from benchmarks.rig.bots import Sayso
from benchmarks.rig.journeys import errand
from sayso_runtime.retention import delete_old
from sayso_shared.db.database import Database

LOOKS = ["status", "user list", "attempt list", "agent list", "approval list", "plugin list"]
COMMANDS = {
    "`sayso --help`": ["--help"],
    "`sayso status`, and the commands that list": LOOKS,
    "`sayso understand`, 100 messages with no key": ["understand"],
    "`sayso task import`, a twentieth as many todos": ["task import todos.csv --for admin"],
    "`sayso task export`, in each format": [f"task export --format {format}" for format in ("jsonl", "csv", "ics")],
    "`sayso backup`": ["backup backup.zip"],
    "`sayso export`": ["export export.jsonl"],
    "`sayso import`": ["import export.jsonl --merge"],
    "`sayso restore`": ["restore backup.zip --force"],
}


async def commands(watch: Stopwatch, bot: Sayso, todos: int) -> dict[str, float]:
    """Run each command once, and return the most megabytes that each used."""
    folder, megabytes = bot.stores.folder, {}
    (folder / "todos.csv").write_text("Task,Due\n" + "".join(f"{errand()},{DATE}\n" for _ in range(todos // 20)))
    (folder / "messages.txt").write_text("".join(f"{errand()} next Friday\n" for _ in range(100)))
    for feature, lines in COMMANDS.items():
        for line in lines:
            if line.startswith("import"):  # So that it has everything to add.
                bot.stores.query("TRUNCATE tasks CASCADE")
            megabytes[line] = await watch.time(f"{feature}: {line}", asyncio.to_thread(_run, bot, line))
    return megabytes


def _run(bot: Sayso, line: str) -> float:
    folder, most = bot.stores.folder, 0
    with (folder / "messages.txt").open() as messages:
        process = psutil.Popen([*bot.program, *line.split()], env=bot.env, cwd=folder, stdin=messages, stdout=DEVNULL)
    # The system's own figure for a child's peak starts at the size of its parent, which is this benchmark.
    while process.poll() is None:
        most = max(most, process.memory_info().rss)
        time.sleep(0.005)
    assert process.returncode == 0, line
    return most / 2**20


async def retention(watch: Stopwatch, bot: Sayso) -> None:
    bot.stores.query("UPDATE events SET created_at = now() - interval '31 days'")
    db = Database(bot.stores.database_url, "retention")
    await watch.time("Retention deleting every event: all", asyncio.to_thread(delete_old, db, Path(bot.stores.folder)))
    db.close()
