"""What the two embedded stores have in common: a private folder, a private socket and one child process."""

import contextlib
import errno
import hashlib
import math
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from sayso_cli.stores.files import NOTICE_SECONDS, POLL_SECONDS, Lock, claim_folder
from sayso_shared.errors import PlainError, TemporaryError
from sayso_shared.tether import Tether

PATIENCE_SECONDS = 60
# Leaves room for a socket's name within 100 bytes, and needs no quoting in a URL or a server's options.
PLAIN_SHORT_PATH = re.compile(r"[A-Za-z0-9_./-]{1,80}")
# With less room than this, Postgres cannot make its next log file.
FULL_DISK_BYTES = 32 * 2**20

State = Literal["ready", "busy", "frozen", "down"]
"""How a server is doing. A busy one is starting, recovering from a crash or stopping, which ends by itself."""


class Server(ABC):
    """A store that keeps its files in a subfolder of `folder`. It can be started again after `stop` or `kill`."""

    name: ClassVar[str]
    socket_name: ClassVar[str]
    uid: int | None = None  # The user it runs as, if that is not this process's.

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve() / self.name
        self.log = self.folder / "server.log"
        self.socket_folder = self.folder / "socket"
        if self.uid is not None or not PLAIN_SHORT_PATH.fullmatch(str(self.socket_folder)):
            # Not TMPDIR, which can be long, and can differ between two commands that must find the same socket.
            self.socket_folder = Path("/tmp", "sayso-" + hashlib.sha256(bytes(self.folder)).hexdigest()[:20])
        self._child: tuple[subprocess.Popen[bytes], Tether] | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    @abstractmethod
    def url(self) -> str:
        """The server's address, which is the same for every start on this folder."""

    @abstractmethod
    def _launch(self, lock: Lock) -> None:
        """Prepare the folder, which no other server is using, and `_spawn` the server."""

    @property
    def pid(self) -> int | None:
        """The id of the server's process, or None unless this object started it and it is alive."""
        return self._child[0].pid if self._child and self._child[0].poll() is None else None

    @property
    def has_lost_socket(self) -> bool:
        """Whether the socket has been removed from under the server, as a cleaner of /tmp may do."""
        return bool(self.pid) and not (self.socket_folder / self.socket_name).exists()

    def state(self) -> State:
        """Return how the server on this folder is doing, whoever started it."""
        with socket.socket(socket.AF_UNIX) as probe:
            probe.setblocking(False)  # A server that accepts nothing fills its queue, and `connect` would then hang.
            code = probe.connect_ex(str(self.socket_folder / self.socket_name))
        return "ready" if code == 0 else "frozen" if code == errno.EAGAIN else "down"

    def responds(self) -> bool:
        """Return whether a server on this folder takes connections, whoever started it."""
        return self.state() == "ready"

    def explain(self, state: State) -> str:
        """Return the sentence that tells an admin what this state means, and what to do."""
        if state == "busy":
            return f"Waiting for the embedded {self.name} to start or stop. Recovery from a crash can take minutes."
        if state == "frozen":
            return f"The embedded {self.name} is running but does not answer; stop Sayso and start it again."
        return f"The embedded {self.name} is down, or has lost its socket; {self._where_to_look()}."

    def start(self) -> None:
        """Start the server unless it is running, and return once it takes connections."""
        if self.pid:
            return
        self._reap()
        claim_folder(self.folder)
        # The server's processes inherit this lock, so taking it proves that the last of an earlier start is gone.
        with Lock(self.folder / "server.lock") as lock:
            if not lock.take(patience=PATIENCE_SECONDS, notice=f"Waiting for an earlier {self.name} to stop."):
                raise TemporaryError(f"Another {self.name} is still using {self.folder}; stop it first.")
            shutil.rmtree(self.socket_folder, ignore_errors=True)
            claim_folder(self.socket_folder, owner=self.uid)
            try:
                self._launch(lock)
                self._wait_until_ready()
            except BaseException:
                self.stop()
                shutil.rmtree(self.socket_folder, ignore_errors=True)
                raise

    def stop(self) -> None:
        """Stop cleanly, which both servers do on SIGINT."""
        if not self._child:
            return
        process = self._child[0]
        process.send_signal(signal.SIGINT)
        try:
            process.wait(NOTICE_SECONDS)
        except subprocess.TimeoutExpired:
            print(f"Waiting up to a minute for the embedded {self.name} to stop.", file=sys.stderr)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(PATIENCE_SECONDS)
        self.kill()

    def kill(self) -> None:
        """Stop as in a crash."""
        if self._child:
            shutil.rmtree(self.socket_folder, ignore_errors=True)  # While the tether still has the lock.
            self._reap()

    def _wait_until_ready(self) -> None:
        """Wait with no deadline, since replaying the log after a crash takes as long as it takes."""
        notice_at = time.monotonic() + NOTICE_SECONDS
        while not self.responds():
            if not self.pid:
                raise self._failure()
            if time.monotonic() > notice_at:
                print(self.explain("busy"), file=sys.stderr)
                notice_at = math.inf
            time.sleep(POLL_SECONDS)

    def _spawn(self, command: list[str], lock: Lock, **options: Any) -> subprocess.Popen[bytes]:
        """Start a program that writes to the server's log, holds the lock, and cannot outlive this process."""
        tether = Tether(signal.SIGINT, leftover=self.socket_folder, holding=[lock.descriptor])
        try:
            self.log.touch(mode=0o600)
            with self.log.open("ab") as log:
                process = subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    env={"PATH": os.defpath, "LC_ALL": "C"},
                    pass_fds=[lock.descriptor],
                    process_group=tether.group,
                    umask=0o077,
                    **options,
                )
        except OSError as error:
            tether.close()
            raise PlainError(f"Sayso must be able to run {command[0]} ({error.strerror}).") from None
        self._child = process, tether
        return process

    def _reap(self) -> None:
        """Kill whatever is left of the last process, and wait for its end."""
        if self._child:
            (process, tether), self._child = self._child, None
            tether.close()
            process.wait()

    def _failure(self) -> TemporaryError:
        return TemporaryError(f"The embedded {self.name} did not start; {self._where_to_look()}.")

    def _where_to_look(self) -> str:
        # On a full disk, the server cannot even write to its log.
        if shutil.disk_usage(self.folder).free < FULL_DISK_BYTES:
            return f"the disk that holds {self.folder} is full, so free some space there"
        return f"the end of {self.log} says why"
