"""Private folders, and locks that the system frees when their holder dies."""

import fcntl
import math
import os
import stat
import sys
import time
from pathlib import Path
from typing import Self

from sayso_shared.errors import PlainError

POLL_SECONDS = 0.01
NOTICE_SECONDS = 3


def claim_folder(folder: Path, mode: int = 0o700, owner: int | None = None) -> None:
    """Make a folder of ours, for `owner` if given. One that belongs to somebody else is refused and left as it is."""
    try:
        folder.parent.mkdir(mode=mode, parents=True, exist_ok=True)
        folder.mkdir(mode=mode, exist_ok=True)
        # lstat, since anybody can leave a link under our name in a folder such as /tmp.
        found = folder.lstat()
        if found.st_uid != os.geteuid() and not (found.st_uid == owner and stat.S_ISDIR(found.st_mode)):
            raise PlainError(f"{folder} belongs to another user; run Sayso as that user, or move the folder away.")
        if stat.S_IMODE(found.st_mode) != mode:
            folder.chmod(mode)
        if owner is not None:
            os.chown(folder, owner, -1)
    except OSError as error:
        raise PlainError(f"Sayso must be able to write to {folder} ({error.strerror}).") from None


class Lock:
    """A lock on a file. It is held until every process that has `descriptor` has closed it or died."""

    def __init__(self, path: Path) -> None:
        self.descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.descriptor)

    def take(self, *, shared: bool = False, patience: float = 0, notice: str = "") -> bool:
        """Try for `patience` seconds to take the lock, and return whether that worked.

        If it takes a while, `notice` is printed on stderr.
        """
        started = time.monotonic()
        while True:
            try:
                fcntl.flock(self.descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
            except BlockingIOError:
                waited = time.monotonic() - started
            else:
                return True
            if waited >= patience:
                return False
            if notice and waited > NOTICE_SECONDS:
                print(notice, file=sys.stderr)
                notice = ""
            time.sleep(POLL_SECONDS)

    def wait(self, notice: str) -> None:
        """Take the lock, however long that takes."""
        self.take(patience=math.inf, notice=notice)

    def release(self) -> None:
        fcntl.flock(self.descriptor, fcntl.LOCK_UN)
