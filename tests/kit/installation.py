"""`sayso up`, as an operator runs it, between a fake Telegram and a fake model."""

import contextlib
import itertools
import os
import re
import signal
import subprocess
import threading
import urllib.error
import urllib.request
from multiprocessing.connection import wait

import psutil
import psycopg
from psycopg.rows import namedtuple_row

from sayso_cli.stores import Redis
from sayso_shared.db.database import create_engine
from sayso_shared.people.people import add_person
from tests.fakes import FakeMedia, FakeModel, FakeTelegram
from tests.kit.chat import Chat
from tests.kit.commands import Command, run_command
from tests.kit.waiting import free_port, until

ERROR = re.compile("level=error|level=critical|Traceback")
_TELEGRAM_IDS = itertools.count(5_000_000_001)


class Installation(contextlib.ExitStack):
    """`settings` are named without SAYSO_, in lowercase. None unsets one."""

    def __init__(self, folder, database_url, *options, **settings):
        super().__init__()
        self.folder, self.database_url, self.options = folder, database_url, options
        self.telegram, self.model = self.enter_context(FakeTelegram()), self.enter_context(FakeModel())
        self.media = self.enter_context(FakeMedia())
        self.redis = self.enter_context(Redis(folder))
        self.url, self.web_url = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        self.settings = {
            "home": folder / "home",
            "database_url": database_url,
            "redis_url": self.redis.url,
            "port": self.url.rpartition(":")[2],
            "web_port": self.web_url.rpartition(":")[2],
            "public_url": self.url,
            "telegram_api_url": self.telegram.url,
            "telegram_token": self.telegram.token,
            "telegram_sends_per_second": 0,
            "user_messages_per_minute": 0,
            "model_url": self.model.url,
            "model_api_key": self.model.key,
            "model_allowed_hosts": "127.0.0.1",
            "voice_url": self.media.url,
            "voice_api_key": self.media.key,
            "vision_url": self.media.url,
            "vision_api_key": self.media.key,
            "log_level": "debug",
        } | settings
        self.engine = create_engine(database_url, pool_size=1, pool_pre_ping=True)
        self.program = None  # What to start in place of a fork that is the `sayso` command.
        self.process = self._connection = None
        self.expected_errors, self._checked_lines = [], 0
        self._lock = threading.Lock()
        self.callback(lambda: self._connection and self._connection.close())
        self.callback(self.engine.dispose)
        self.callback(self.stop)

    @property
    def env(self):
        return os.environ | {f"SAYSO_{k.upper()}": str(v) for k, v in self.settings.items() if v is not None}

    @property
    def log(self):
        return (self.folder / "sayso.log").read_text()

    def start(self, *, ready=True, **settings):
        self.settings |= settings
        self.process = self._spawn("up", *self.options)
        if ready:
            until(lambda: self.readiness()[0] == 200 or self.process.poll() is not None, explain=self.explain)
            assert self.process.poll() is None, self.explain()
        return self

    def stop(self, how=signal.SIGTERM):
        if self.process:
            self.process.send_signal(how)
            self.process.wait()
            self.process = None

    def restart(self, **settings):
        self.stop()
        self.start(**settings)

    def pids(self, service):
        """Of the launcher's live processes of this kind."""
        started = map(int, re.findall(rf"started.*\b{service}\b.*pid=(\d+)", self.log))
        children = {child.pid for child in psutil.Process(self.process.pid).children()}
        return [pid for pid in started if pid in children]

    def kill(self, service):
        """SIGKILL every process of this kind. The launcher starts new ones."""
        for pid in self.pids(service):
            os.kill(pid, signal.SIGKILL)

    def run(self, service):
        """One more process of this kind, as `sayso run` starts it."""
        process = self._spawn("run", service)
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def _spawn(self, *arguments):
        with (self.folder / "sayso.log").open("ab") as log:
            if not self.program:
                return Command(arguments, self.env, log.name)
            command = [*self.program, *arguments]
            return subprocess.Popen(command, env=self.env, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def wait_until_ready(self):
        until(lambda: self.readiness()[0] == 200, explain=self.explain)

    def workers(self, kind):
        return {row.id for row in self.sql("SELECT id FROM live_workers WHERE kind = %s", kind)}

    def readiness(self):
        try:
            with urllib.request.urlopen(f"{self.url}/readyz") as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as refusal:
            return refusal.code, refusal.read().decode()
        except OSError:
            return 0, ""

    def explain(self):
        return f"{self.readiness()}\n{self.log[-3000:]}"

    def command(self, *arguments, input=""):
        """Return the `CompletedProcess` of a `sayso` command, which may fail."""
        return run_command(arguments, self.env, input)

    def cli(self, *arguments):
        """Return the output of a `sayso` command, which must succeed."""
        done = self.command(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def sql(self, statement, *parameters):
        """Run one statement as the database's owner, past its triggers, and return its rows."""
        with self._lock:
            # An idle connection has something to read only if Postgres has ended it.
            if self._connection and (self._connection.closed or wait([self._connection], timeout=0)):
                self._connection.close()
                self._connection = None
            self._connection = self._connection or psycopg.connect(
                self.database_url,
                autocommit=True,
                options="-c session_replication_role=replica",
                row_factory=namedtuple_row,
            )
            cursor = self._connection.execute(statement, parameters or None)
            return cursor.fetchall() if cursor.description else []

    def person(self, role="operator", timezone="Europe/Berlin"):
        """A new linked person's Telegram chat."""
        user_id = next(_TELEGRAM_IDS)
        with self.engine.begin() as connection:
            name = f"person{user_id % 10**6}"
            person_id = add_person(connection, name, role=role, timezone=timezone, telegram_id=user_id)
        return Chat(self, name, person_id, user_id)

    def stranger(self):
        return next(_TELEGRAM_IDS)

    def check(self):
        """Since the last check, Sayso broke no rule of Telegram's or the model's, and logged no unexpected error."""
        lines = self.log.split("\n")[:-1]
        errors = filter(ERROR.search, lines[self._checked_lines :])
        unexpected = [error for error in errors if not any(e in error for e in self.expected_errors)]
        self._checked_lines = len(lines)
        violations = self.telegram.violations + self.model.violations + self.media.violations + unexpected
        self.telegram.violations.clear()
        self.model.violations.clear()
        self.media.violations.clear()
        assert violations == [], violations
