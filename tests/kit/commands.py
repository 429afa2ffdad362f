"""Runs `sayso` commands in forks of a process that has already imported the libraries they need.

Those imports are most of what a command costs. The tests in tests/cli and tests/deploy start the real program.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from sayso_cli.main import main

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload([__name__, "sayso_cli.connecting", "sayso_shared.bootstrap", "psycopg"])


def run_command(arguments, env, input=""):
    """Return the `CompletedProcess` of a command. `up` and `run` must patch before they import, so not those."""
    arguments = ["sayso", *map(str, arguments)]
    with tempfile.TemporaryDirectory() as folder:
        streams = stdin, stdout, stderr = [Path(folder, name) for name in ("stdin", "stdout", "stderr")]
        stdin.write_text(input)
        process = _FORKS.Process(target=_become_command, args=[arguments, env, streams], daemon=True)
        process.start()
        process.join()
        return subprocess.CompletedProcess(arguments, process.exitcode, stdout.read_text(), stderr.read_text())


def _become_command(arguments, env, streams):
    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_RDWR | os.O_CREAT), number)
    sys.stdin = os.fdopen(0, closefd=False)  # multiprocessing has closed the one that was there.
    sys.argv = arguments
    os.environ.clear()
    os.environ.update(env)
    main()
