"""The progress bars of long commands."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from rich.console import Console
from rich.progress import Progress

CHUNK = 2**18


def progress_bars() -> Progress:
    """Return a display of bars on stderr, which shows nothing unless that is a terminal."""
    return Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())


@contextmanager
def reading(path: Path, progress: Progress, description: str) -> Iterator[IO[bytes]]:
    """Yield a file whose progress bar moves once for each chunk. Moving it for each line would be slow."""
    with progress.open(path, "rb", description=description) as file:
        yield io.BufferedReader(cast(io.RawIOBase, file), CHUNK)
