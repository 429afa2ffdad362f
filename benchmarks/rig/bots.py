"""Starts, measures and stops a contestant: Sayso itself, or a peer script in peers/."""

from __future__ import annotations

import asyncio
import contextlib
import json
import os
import subprocess
import sys
from collections.abc import AsyncIterator
from pathlib import Path

import aiohttp
import psutil

from benchmarks.rig.stores import Stores
from benchmarks.rig.world import MODEL_KEY, TOKEN, WEBHOOK_SECRET, World, free_port

FIRST_USER = 5_000_000_000  # Telegram ids pass 32 bits.


def family(pid: int) -> list[psutil.Process]:
    with contextlib.suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        return [parent, *parent.children(recursive=True)]
    return []


def cpu_seconds(*pids: int) -> float:
    total = 0.0
    for process in (member for pid in pids for member in family(pid)):
        with contextlib.suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def megabytes(*pids: int) -> float:
    """Proportional set size, so that pages shared after a fork count once."""
    total = 0
    for process in (member for pid in pids for member in family(pid)):
        with contextlib.suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 2**20


class Peer:
    """A script that reads Sayso's settings and keeps a table `tasks(description, ...)`."""

    def __init__(self, script: Path, world: World, stores: Stores, settings: dict[str, str]) -> None:
        self.world, self.stores = world, stores
        self.command = [sys.executable, str(script)]
        self.url = f"http://127.0.0.1:{free_port()}"
        self.log = stores.folder / "bot.log"
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("SAYSO_")} | {
            "SAYSO_HOME": str(stores.folder / "home"),
            "SAYSO_PORT": self.url.rsplit(":")[-1],
            "SAYSO_WEB_PORT": str(free_port()),
            "SAYSO_PUBLIC_URL": self.url,
            "SAYSO_DATABASE_URL": stores.database_url,
            "SAYSO_REDIS_URL": stores.redis_url,
            "SAYSO_TELEGRAM_API_URL": world.gateway.url,
            "SAYSO_TELEGRAM_TOKEN": TOKEN,
            "SAYSO_TELEGRAM_WEBHOOK_SECRET": WEBHOOK_SECRET,
            "SAYSO_TELEGRAM_SENDS_PER_SECOND": "0",
            "SAYSO_USER_MESSAGES_PER_MINUTE": "0",
            "SAYSO_USER_TOKENS_PER_DAY": "0",
            "SAYSO_MODEL_URL": world.url,
            "SAYSO_MODEL_API_KEY": MODEL_KEY,
            "SAYSO_MODEL_ALLOWED_HOSTS": "127.0.0.1",
            "SAYSO_MODEL_CONCURRENCY": "500",
        }
        self.env |= {name: value.replace("{world}", world.url) for name, value in settings.items()}
        self.env = {name: value for name, value in self.env.items() if value != ""}
        world.webhook_url = f"{self.url}/telegram/webhook" if "SAYSO_PUBLIC_URL" in self.env else None

    async def start(self) -> None:
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command,
                env=self.env,
                cwd=self.stores.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        async with asyncio.timeout(60):
            while self.process.poll() is None:
                with contextlib.suppress(aiohttp.ClientError):
                    async with self.world.http.get(f"{self.url}/readyz") as response:
                        if response.status == 200:
                            return
                await asyncio.sleep(0.1)
        raise RuntimeError(f"the bot exited: {self.log.read_text()[-2000:]}")

    def cpu_seconds(self) -> float:
        """So far, with the stores'."""
        return cpu_seconds(self.process.pid, self.stores.postgres.pid, self.stores.redis.pid)

    def kill(self) -> None:
        """A power cut: SIGKILL for every process of the bot."""
        for process in family(self.process.pid):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()

    async def link(self, count: int) -> list[int]:
        return [FIRST_USER + n for n in range(count)]

    async def tasks(self) -> list[str]:
        return [row[0] for row in self.stores.query("select description from tasks")]


class Sayso(Peer):
    """The product, through its command line alone."""

    def __init__(self, world: World, stores: Stores, settings: dict[str, str], options: tuple[str, ...]) -> None:
        super().__init__(Path(), world, stores, settings)
        self.program = [str(Path(sys.executable).with_name("sayso"))]
        self.command = [*self.program, "up", *options]

    async def cli(self, *arguments: str, may_fail: bool = False) -> str:
        command = [*self.program, *arguments]
        done = await asyncio.to_thread(
            subprocess.run, command, env=self.env, cwd=self.stores.folder, input="", capture_output=True, text=True
        )
        if done.returncode and not may_fail:
            raise RuntimeError(f"sayso {' '.join(arguments)} failed: {done.stderr[-2000:]}")
        return done.stdout

    async def link(self, count: int) -> list[int]:
        users = await super().link(count)
        table = self.stores.folder / "users.csv"
        table.write_text("name,telegram_id\n" + "".join(f"person{user},{user}\n" for user in users))
        await self.cli("user", "import", str(table))
        return users

    async def tasks(self) -> list[str]:
        lines = (await self.cli("task", "export", "--format", "jsonl")).split("\n")
        return [json.loads(line)["description"] for line in lines if line]


@contextlib.asynccontextmanager
async def running(name: str, *options: str, **settings: str) -> AsyncIterator[Peer]:
    """`name` is 'sayso', a peer's name or a script's path. An empty setting is unset; {world} is its URL."""
    with Stores() as stores:
        async with World() as world:
            script = Path(name) if name.endswith(".py") else Path(__file__).parent.parent / "peers" / f"{name}_bot.py"
            bot = Sayso(world, stores, settings, options) if name == "sayso" else Peer(script, world, stores, settings)
            try:
                await bot.start()
                yield bot
            finally:
                if hasattr(bot, "process"):
                    bot.kill()
