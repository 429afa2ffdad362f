"""The process of an installed plugin, which serves the host's calls on its standard streams.

The host starts it as `python -m sayso.child PROTOCOL MEMORY FOLDER MODULE`, and cancels it with SIGINT.
"""

import contextlib
import importlib
import os
import resource
import signal
import sys
from pathlib import Path
from typing import Any

from sayso.calls import Calls
from sayso.errors import Canceled, NotGranted
from sayso.host import SERVICES
from sayso.wire import PROTOCOL, Broken, Wire, arguments_of, load_arguments


class RemoteService:
    """A host service as the child sees it. Each call of a method goes across the wire."""

    def __init__(self, wire: Wire, name: str) -> None:
        self._wire, self._name = wire, name

    def __getattr__(self, name: str) -> Any:
        method = getattr(SERVICES[self._name], name)

        def call(*values: Any, **named: Any) -> Any:
            if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
                raise NotGranted("This call has been canceled.")
            return self._wire.call(self._name, method, arguments_of(method, *values, **named), dict)

        return call


def _cancel(*_: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # This also marks the process as canceled.
    raise Canceled


def main(protocol: str, memory: str, folder: str, module: str) -> None:
    if int(protocol) != PROTOCOL:
        sys.exit(f"This child speaks protocol {PROTOCOL}.")
    with contextlib.suppress(ValueError):  # macOS has no such limit, and relies on the host's monitor alone.
        resource.setrlimit(resource.RLIMIT_AS, (int(memory), int(memory)))
    wire = Wire(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"), Path(folder))
    wire.write({"protocol": int(protocol)})
    signal.signal(signal.SIGINT, _cancel)
    # What a plugin prints may be the person's words, and must not disturb the wire.
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    os.environ.pop("PYTHONHASHSEED", None)  # It was for Python's start, and a plugin gets no environment.
    sys.path.insert(0, folder)
    calls = Calls(importlib.import_module(module).plugin)
    services = {name: RemoteService(wire, name) for name in SERVICES}

    def serve(request: Any) -> Any:
        arguments = load_arguments(getattr(Calls, request["method"]), request["arguments"])
        return getattr(calls, request["method"])(**arguments, services=services)

    with contextlib.suppress(Broken, Canceled):
        while True:
            wire.answer(wire.read(), serve)


if __name__ == "__main__":
    main(*sys.argv[1:])
