"""A temporary folder that does not outlive its process, however that ends."""

import contextlib
import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

# Its input ends when the `with` block does, or when the kernel closes the pipe of a process that was killed.
REMOVE_AT_END_OF_INPUT = "trap '' HUP INT TERM; read _; rm -rf -- \"$0\""


@contextlib.contextmanager
def scratch_folder(purpose: str, files: Mapping[str, bytes]) -> Iterator[Path]:
    """Yield a temporary folder that holds these files, which are given by their paths."""
    folder = Path(tempfile.mkdtemp(prefix=f"sayso-{purpose}-")).resolve()
    with subprocess.Popen(
        ["/bin/sh", "-c", REMOVE_AT_END_OF_INPUT, folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={"PATH": os.defpath},
        start_new_session=True,  # A signal to our whole group must not reach it.
    ):
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        yield folder
