"""The `Programs` host service: finds a plugin's granted programs, and runs them by argv."""

import contextlib
import os
import shutil
from collections.abc import Callable, Sequence
from typing import BinaryIO, cast

import gevent
from gevent import subprocess

from sayso.errors import NotGranted, Unreachable
from sayso.host import Ran
from sayso.manifest import ActionManifest, Manifest

LARGEST_OUTPUT = 1024 * 1024
MISSING = "An admin needs to install a program that this plugin runs."


def search_path() -> str:
    """Return the system's own folders of programs, and then the absolute ones on Sayso's PATH."""
    folders = [*os.defpath.split(os.pathsep), *os.get_exec_path()]
    return os.pathsep.join(dict.fromkeys(filter(os.path.isabs, folders)))


def find_program(name: str) -> str | None:
    """Return the file that a granted name or path stands for, or None if there is none that can be run."""
    return shutil.which(name, path=search_path())


def lacks_programs(manifest: Manifest, action: ActionManifest) -> bool:
    """Return whether the action runs a program, and none of the plugin's is here. It may need only one of them."""
    runs_one = manifest.programs and "Programs" in action.methods.get("execute", ())
    return bool(runs_one) and not any(map(find_program, manifest.programs))


class PluginPrograms:
    """The programs that one call to a plugin runs. Without `before_write` it can run none."""

    def __init__(self, granted: Sequence[str], before_write: Callable[[], None] | None) -> None:
        self._granted, self._before_write = granted, before_write
        self.started = 0

    def run(self, argv: list[str], input: str = "") -> Ran:
        if not (self._before_write and argv and argv[0] in self._granted):
            raise NotGranted("That program is not granted here.")
        if not (file := find_program(argv[0])):
            raise Unreachable(MISSING)
        data, pipe = input.encode(), subprocess.PIPE
        self._before_write()
        self.started += 1
        try:
            # A script finds its interpreter on PATH.
            program = subprocess.Popen(
                argv, executable=file, env={"PATH": search_path()}, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
            )
        except (OSError, ValueError):
            self.started -= 1
            raise Unreachable("A program that this plugin runs could not be started.") from None
        with program:
            # A program may print before it has read everything, and would then wait for us as we wait for it.
            feeding = gevent.spawn(_feed, cast(BinaryIO, program.stdin), data)
            try:
                output = cast(BinaryIO, program.stdout).read(LARGEST_OUTPUT)
                if len(output) < LARGEST_OUTPUT:
                    program.wait()
            finally:
                program.kill()
                feeding.kill()
        return Ran(program.returncode, output.decode(errors="replace"))


def _feed(stdin: BinaryIO, data: bytes) -> None:
    with contextlib.suppress(BrokenPipeError), stdin:
        stdin.write(data)
