"""Lends a warm session to another worker on this machine, so that a person's reads and writes reach one server.

The lender listens on a Unix socket. To a borrower who knows the session's key, it passes the client's two pipes, and
takes them back once it hears that they are in order. A loan that ends in any other way stops the session.
"""

import contextlib
import hmac
import os
import stat
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from socket import recv_fds, send_fds
from typing import IO, cast

import gevent
from gevent.fileobject import FileObjectPosix
from gevent.socket import AF_UNIX, socket

from sayso.hashes import hash_text
from sayso_shared.plugin_host.mcp.sessions import Pipes, Session

GREETING_SECONDS = 1
LOAN_SECONDS = 50
"""More than the longest check and call together."""
IN_ORDER = b"1"


class Loan(Pipes):
    """Another worker's session, for one call."""

    def __init__(self, lender: socket, input: int, output: int) -> None:
        super().__init__(cast(IO[bytes], FileObjectPosix(input, "wb")), cast(IO[bytes], FileObjectPosix(output, "rb")))
        self._lender = lender

    def end(self, *, is_in_order: bool) -> None:
        self.close()
        with self._lender, contextlib.suppress(OSError):
            if is_in_order:
                self._lender.sendall(IN_ORDER)


def borrow(key: str) -> Loan | None:
    """Return the session with this key, or None unless it is idle in a worker on this machine."""
    lender = socket(AF_UNIX)
    lender.settimeout(GREETING_SECONDS)
    with contextlib.suppress(OSError):
        lender.connect(str(_address(key)))
        lender.sendall(key.encode())
        if pipes := recv_fds(lender, 1, 2)[1]:
            return Loan(lender, *pipes)
    lender.close()
    return None


@contextlib.contextmanager
def lending(key: str, session: Session, take: Callable[[], bool], put_back: Callable[[bool], None]) -> Iterator[None]:
    """Lend the session to whoever has its key, whenever `take` returns True. `put_back` is told if it is in order."""

    def lend(borrower: socket) -> None:
        borrower.settimeout(GREETING_SECONDS)
        if hmac.compare_digest(borrower.recv(len(key)), key.encode()) and take():
            is_in_order = False
            try:
                send_fds(borrower, [b"."], session.descriptors)
                borrower.settimeout(LOAN_SECONDS)
                with session.monitor.closely():
                    is_in_order = borrower.recv(1) == IN_ORDER
            finally:
                put_back(is_in_order)

    def serve(listener: socket) -> None:
        while True:
            with listener.accept()[0] as borrower, contextlib.suppress(OSError):
                lend(borrower)

    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # Without a socket, the other worker starts a copy of its own.
            listener, address = stack.enter_context(socket(AF_UNIX)), _address(key)
            address.unlink(missing_ok=True)  # A killed worker leaves it behind.
            listener.bind(str(address))
            stack.callback(address.unlink, missing_ok=True)
            listener.listen()
            stack.callback(gevent.spawn(serve, listener).kill)
        yield


def _address(key: str) -> Path:
    """Return the socket's path, which does not reveal the key. Raises OSError if its folder is not private."""
    folder = Path(tempfile.gettempdir(), f"sayso_loans_{os.getuid()}")
    folder.mkdir(0o700, exist_ok=True)
    found = folder.lstat()
    if (found.st_uid, stat.S_ISDIR(found.st_mode), found.st_mode & 0o077) != (os.getuid(), True, 0):
        raise PermissionError
    return folder / hash_text(key)[-24:]
