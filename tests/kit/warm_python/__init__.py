"""A stand-in for `python` that starts a plugin's processes as forks, since imports are most of what they cost.

A fork has the flags, arguments, environment, folder, streams and process group that a new Python would have had.
Any command that is not listed here goes to the real Python.
"""

import contextlib
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from sayso_shared.plugin_host.mcp.requests import CLIENT

HERE, PYTHON = Path(__file__).parent, sys.executable
CHILD, ISOLATED = ["-s", "-P", "-B"], ["-I", "-B"]
# Python's flags, the module that it runs, and any other that its arguments name. The first that fits is taken.
COMMANDS = [
    (CHILD, ["sayso.child"]),
    (ISOLATED, ["sayso_cli.kit.describing"]),
    (ISOLATED, [CLIENT]),
]


class WarmPython(contextlib.ExitStack):
    """`path` is the program to put in `sys.executable`."""

    def __init__(self):
        super().__init__()
        folder = Path(self.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))  # A socket's path must be short.
        self.path, self._off = folder / "python", folder / "off"
        servers = [(*command, str(folder / str(number))) for number, command in enumerate(COMMANDS)]
        for server in servers:
            self._serve(*server)
        call = f"main({servers!r}, {str(self._off)!r})"
        self.path.write_text(f"#!{PYTHON} -IS\n{(HERE / 'client.py').read_text()}\n{call}\n")
        self.path.chmod(0o755)

    @contextlib.contextmanager
    def turned_off(self):
        self._off.touch()
        try:
            yield
        finally:
            self._off.unlink()

    def _serve(self, flags, modules, address):
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(address)
            listener.listen()
            command = [PYTHON, *flags, HERE / "server.py", str(listener.fileno()), *modules]
            # Leaving the context closes its input, at which it ends.
            options = {"stdin": subprocess.PIPE, "pass_fds": [listener.fileno()], "env": {"PYTHONHASHSEED": "0"}}
            self.enter_context(subprocess.Popen(command, **options))
