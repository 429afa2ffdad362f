import contextlib
import os
import re
import subprocess

import psutil
import pytest
from sqlalchemy import NullPool

from sayso_shared.db.database import create_engine
from tests.kit.commands import SAYSO, Command, run_command
from tests.kit.waiting import free_port, until


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Shell(contextlib.ExitStack):
    """An operator's terminal, with a home whose path is long and has spaces. Settings are named without SAYSO_."""

    def __init__(self, folder, **settings):
        super().__init__()
        self.log = folder / "up.log"
        self.home = folder / ("a home, " + "x" * 100)
        self.settings = {"home": self.home, "port": free_port(), "web_port": free_port()} | settings

    def env(self, **settings):
        return os.environ | {f"SAYSO_{name.upper()}": str(value) for name, value in (self.settings | settings).items()}

    def run(self, *arguments, **settings):
        return run_command(arguments, self.env(**settings))

    def output(self, *arguments, **settings):
        done = self.run(*arguments, **settings)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def refusal(self, *arguments, **settings):
        done = self.run(*arguments, **settings)
        assert (done.returncode > 0, done.stdout, done.stderr.count("\n")) == (True, "", 1), done
        return done.stderr

    def spawn(self, *arguments, forked=True):
        with self.log.open("wb") as log:
            if forked:
                process = Command(arguments, self.env(), self.log)
            else:
                process = subprocess.Popen([SAYSO, *arguments], env=self.env(), stdout=log, stderr=log)
        self.callback(process.wait)
        self.callback(process.terminate)
        return process

    def up(self, *options):
        """Start the real program, and not a fork."""
        process = self.spawn("up", *options, forked=False)
        self.wait_for("Sayso is up")
        return process

    def wait_for(self, words):
        until(lambda: words in self.log.read_text(), explain=self.log.read_text)

    def pids(self, kind):
        return [int(pid) for pid in re.findall(rf"event=started process={kind} pid=(\d+)", self.log.read_text())]


@pytest.fixture
def shell(tmp_path):
    with Shell(tmp_path) as shell:
        yield shell


@pytest.fixture
def engine(database_url):
    return create_engine(database_url, poolclass=NullPool)


@pytest.fixture
def connection(engine):
    with engine.begin() as connection:
        yield connection
