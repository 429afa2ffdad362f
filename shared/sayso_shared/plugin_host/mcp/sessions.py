"""The host's end of a session with an MCP server, which a client process holds."""

import contextlib
import json
import os
import signal
import sys
from dataclasses import asdict
from typing import IO, cast

import gevent
from gevent import subprocess
from pydantic import TypeAdapter

from sayso_shared.plugin_host.mcp.requests import CLIENT, CLIENT_MEMORY, McpConnection, Report, Request
from sayso_shared.plugin_host.memory import Limit, MemoryMonitor

STOP_SECONDS = 10
"""How long a client has to stop its server, which it asks first, then interrupts, and at last kills."""

read_report = TypeAdapter(Report).validate_python


class Pipes:
    """The two pipes to a client process."""

    def __init__(self, input: IO[bytes], output: IO[bytes], *first: McpConnection) -> None:
        """`first` is sent ahead of the first request."""
        self._input, self._output = input, output
        self._unsent: list[McpConnection | Request] = [*first]

    @property
    def descriptors(self) -> list[int]:
        return [self._input.fileno(), self._output.fileno()]

    def ask(self, request: Request, seconds: float) -> Report:
        """Return the report on the request. After one that is `late` or `lost`, the session can only be stopped."""
        lines, self._unsent = [json.dumps(asdict(each)) + "\n" for each in (*self._unsent, request)], []
        with gevent.Timeout(max(seconds, 0), False):
            try:
                self._input.write("".join(lines).encode())
                self._input.flush()
                return read_report(json.loads(self._output.readline()))
            except (OSError, ValueError):
                return Report("lost")
        return Report("late")

    def close(self) -> None:
        for pipe in (self._input, self._output):
            with contextlib.suppress(OSError):
                pipe.close()


class Session(Pipes):
    """One client process, which starts or connects to its server at once, and keeps to it until it is stopped."""

    def __init__(
        self, connection: McpConnection, monitor: MemoryMonitor, stderr: IO[bytes] | int = subprocess.DEVNULL
    ) -> None:
        """Start the client. What a local server prints goes to `stderr`."""
        self.connection, self.monitor = connection, monitor
        # In a group of its own, a terminal's Ctrl-C cannot end it before it has stopped its server.
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-B", "-m", CLIENT],
            env={},
            cwd="/",
            process_group=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
        )
        super().__init__(cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout), connection)
        # A local server is the admin's own program, and may be a whole browser, so it is not counted.
        monitor.watch(self._process.pid, Limit(CLIENT_MEMORY, self._process.kill, counts_descendants=False))

    def ask(self, request: Request, seconds: float) -> Report:
        with self.monitor.closely():
            return super().ask(request, seconds)

    def stop(self) -> None:
        """Have the client stop its server, and wait until both have ended."""
        self.monitor.forget(self._process.pid)
        with gevent.Timeout(STOP_SECONDS, False):
            self.close()
            self._process.wait()
        if self._process.poll() is None:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
