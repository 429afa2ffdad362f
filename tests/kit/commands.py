"""Runs `sayso` commands in forks of a process that has already imported the libraries they need.

Those imports are most of what a command costs. Some tests in tests/cli and tests/deploy start the real program.
"""

import atexit
import json
import math
import os
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from tests.kit.waiting import until

SAYSO = str(Path(sys.executable).with_name("sayso"))


class ForkServer:
    """A process of fork_server.py, which is started when it is first asked."""

    def __init__(self, kind):
        self._command = [sys.executable, "-P", Path(__file__).with_name("fork_server.py"), kind]
        self._process = None
        self._lock = threading.Lock()

    def ask(self, *request):
        with self._lock:
            if not self._process:
                self._process = subprocess.Popen(
                    self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
                )
                atexit.register(self._process.communicate)
            print(json.dumps(request, default=str), file=self._process.stdin, flush=True)
            return json.loads(self._process.stdout.readline())


# `up`, `run`, `understand` and `doctor --model` patch for gevent before they import. Flower and the rest never do.
_FOR_SERVICES, _FOR_COMMANDS = ForkServer("services"), ForkServer("commands")


class Command:
    """A running command, with the methods of a `Popen`. Its streams are files, and its output is appended."""

    def __init__(self, arguments, env, stdout, stderr=None, stdin=os.devnull):
        self.args, self.returncode = [SAYSO, *map(str, arguments)], None
        patches = (arguments[0] in ("up", "run", "understand") and "flower" not in arguments) or "--model" in arguments
        self._server = _FOR_SERVICES if patches else _FOR_COMMANDS
        streams = [stdin, stdout, stderr or stdout]
        self.pid = self._server.ask("start", self.args, env, Path.cwd(), streams, sys.executable)

    def poll(self):
        if self.returncode is None:
            self.returncode = self._server.ask("poll", self.pid)
        return self.returncode

    def wait(self):
        until(lambda: self.poll() is not None, math.inf)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def run_command(arguments, env, input=""):
    """Return the `CompletedProcess` of a command."""
    with tempfile.TemporaryDirectory() as folder:
        stdin, stdout, stderr = (Path(folder, name) for name in ("stdin", "stdout", "stderr"))
        stdin.write_text(input, errors="surrogateescape")
        command = Command(arguments, env, stdout, stderr, stdin)
        try:
            return subprocess.CompletedProcess(command.args, command.wait(), stdout.read_text(), stderr.read_text())
        finally:
            command.kill()
