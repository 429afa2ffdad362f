"""Writes a file so that it is either whole or absent."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from sayso_shared.errors import PlainError

UNFINISHED_PREFIX = ".sayso-"


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Yield a file that only its owner can read, and that takes the path once it is whole and on the disk."""
    target = path.resolve()
    if not target.parent.is_dir() or (target.exists() and not target.is_file()):
        raise PlainError(f"Sayso cannot write {path}; name an ordinary file in a folder that exists.")
    try:
        descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=UNFINISHED_PREFIX, suffix=".partial")
    except OSError as error:
        raise PlainError(f"Sayso cannot write in {target.parent} ({error.strerror}); name another folder.") from None
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(name).replace(target)
    finally:
        Path(name).unlink(missing_ok=True)
