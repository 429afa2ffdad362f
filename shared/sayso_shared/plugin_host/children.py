"""Runs a plugin's calls in child processes, with an empty environment, a deadline and a memory limit.

This is not a sandbox: a child runs as Sayso's own user. It keeps an accident in a plugin from harming anything else.
"""

import contextlib
import os
import signal
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, BinaryIO, cast

import gevent
from gevent import subprocess
from gevent.lock import BoundedSemaphore

from sayso.calls import Calls, Services
from sayso.errors import NotGranted, TryLater
from sayso.hooks import MAY_WRITE
from sayso.host import SERVICES
from sayso.wire import KNOWN_ERRORS, PROTOCOL, Broken, Failed, Wire, arguments_of, load_arguments
from sayso_shared.logs import log
from sayso_shared.plugin_host.memory import Limit, MemoryMonitor
from sayso_shared.tether import Tether

MOST_CHILDREN = 4
MEMORY = 512 * 1024 * 1024
"""The bytes that one child may hold, together with the processes that it has started."""
IDLE_SECONDS = 300
SECONDS = 8
LONG_SECONDS = 20
"""The deadline of the calls that may wait for another service."""
LONG_CALLS = ("execute", "reconcile", *MAY_WRITE)
CANCEL_SECONDS = 1
"""How long a canceled method has to tidy up before its process is killed."""


class ChildTimedOut(TimeoutError):
    """Raised when a child misses the deadline for its call. A timeout of the caller's passes through as it is."""


class Child:
    """One process that runs a plugin's code, and the wire over which it is called."""

    def __init__(self, folder: Path, module: str) -> None:
        # These flags isolate Python as -I does, but -I would ignore the seed.
        # With one seed, a set in a preview has the same order in every child.
        python, env = [sys.executable, "-s", "-P", "-B"], {"PYTHONHASHSEED": "0"}
        command = [*python, "-m", "sayso.child", str(PROTOCOL), str(MEMORY), str(folder), module]
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._tether = Tether()  # A plugin that is stuck would not notice that its worker has been killed.
        try:
            self._process = subprocess.Popen(command, env=env, cwd=folder, process_group=self._tether.group, **pipes)
        except BaseException:
            self._tether.close()
            raise
        self.pid = self._process.pid
        self._wire = Wire(cast(BinaryIO, self._process.stdout), cast(BinaryIO, self._process.stdin))
        self._has_echoed = self._is_too_large = False
        self.reaper: gevent.Greenlet[..., None] | None = None

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None and not self._is_too_large

    def call(self, method: Callable[..., Any], arguments: dict[str, Any], services: Services) -> Any:
        """Return the result of a method of `Calls`. Nothing is sent until the child has echoed the protocol."""
        try:
            if not self._has_echoed:
                self._read_echo()
            return self._wire.call("calls", method, arguments, lambda request: _serve(services, request))
        except Broken:
            if self._is_too_large:
                raise Broken("it used too much memory") from None
            raise

    def stop_for_memory(self) -> None:
        """Kill the process at once, since it would go on growing while it tidied up."""
        self._is_too_large = True
        self._signal(signal.SIGKILL)

    def cancel(self) -> None:
        """Have `Canceled` raised in the running method, and give that a moment to end. No host service answers it."""
        self._signal(signal.SIGINT)
        self._close_pipes()
        with gevent.Timeout(CANCEL_SECONDS, False):
            self._process.wait()

    def kill(self) -> None:
        """Kill the process, together with whatever it has started."""
        try:
            self._tether.close()
        finally:
            self._close_pipes()

    def _read_echo(self) -> None:
        with contextlib.suppress(Broken):  # A child that lacks the version ends instead.
            self._has_echoed = self._wire.read() == {"protocol": PROTOCOL}
        if not self._has_echoed:
            raise Broken(f"it did not echo protocol {PROTOCOL}")

    def _signal(self, number: signal.Signals) -> None:
        # macOS answers "not permitted" for a group whose members have all exited.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._tether.group, number)

    def _close_pipes(self) -> None:
        for pipe in (self._process.stdin, self._process.stdout):
            with contextlib.suppress(OSError):
                cast(IO[bytes], pipe).close()


class Children:
    """A pool of child processes that has the methods of `Calls`, and runs each call in one of them.

    Each generation of a plugin has its own pool and memory monitor, so nothing here can touch a newer generation.
    """

    def __init__(
        self,
        folder: Callable[[], contextlib.AbstractContextManager[Path]],
        plugin: str,
        monitor: MemoryMonitor | None = None,
    ) -> None:
        """Run the plugin with this id from `folder`, which is entered for as long as any child lives."""
        self._open_folder, self._plugin = folder, plugin
        self._monitor = monitor or MemoryMonitor()
        self._folder: Path | None = None
        self._closing_folder = contextlib.ExitStack()
        self._opening = BoundedSemaphore()
        self._living = 0
        self._idle: list[Child] = []
        self._room = BoundedSemaphore(MOST_CHILDREN)
        self._observing = BoundedSemaphore(2)
        self._closed = False

    def __getattr__(self, name: str) -> Callable[..., Any]:
        method = getattr(Calls, name)
        return lambda *values: self._call(method, arguments_of(method, *values))

    def close(self) -> None:
        """End the idle children now, and each of the others when its call has finished."""
        self._closed = True
        while self._idle:
            self._end(self._idle.pop())

    def _call(self, method: Callable[..., Any], arguments: dict[str, Any]) -> Any:
        services: Services = arguments.pop("services")
        name = arguments.get("method", method.__name__)
        # Observers have places of their own, so that a slow one cannot starve a guard or an action.
        room = self._observing if name == "observe" else self._room
        if not room.acquire(timeout=SECONDS):
            raise TryLater("That plugin is busy just now.")
        deadline = gevent.Timeout.start_new(LONG_SECONDS if name in LONG_CALLS else SECONDS)
        try:
            # The deadline is closed first, so that it cannot cut a cancellation short.
            with self._monitor.closely(), self._borrow() as child, contextlib.closing(deadline):
                return child.call(method, arguments, services)
        except gevent.Timeout as expired:
            if expired is not deadline:
                raise
            self._log(arguments, name, "it took too long")
            raise ChildTimedOut from None
        except (Failed, Broken) as error:
            self._log(arguments, name, str(error) or "its process ended")
            raise
        finally:
            deadline.close()
            room.release()

    def _log(self, arguments: dict[str, Any], call: str, cause: str) -> None:
        if call not in ("run", "check_settings", "check_account"):  # Whoever started these is shown the error.
            log.warning("plugin_failed", plugin=self._plugin, action=arguments["action"], call=call, cause=cause)

    @contextlib.contextmanager
    def _borrow(self) -> Iterator[Child]:
        """Lend an idle or a new child for one call, and keep it afterwards only if it is still sound."""
        while self._idle and not self._idle[-1].is_alive:
            self._end(self._idle.pop())
        child = self._idle.pop() if self._idle else self._start()
        if child.reaper:
            child.reaper.kill(block=False)
        is_sound = False
        try:
            yield child
            is_sound = True
        except BaseException as error:
            # A child that was cut off could still send its late reply, and one that raised may be in any state.
            is_sound = type(error) in KNOWN_ERRORS.values()
            if not is_sound and not isinstance(error, Failed):  # Its method may still be running.
                child.cancel()
            raise
        finally:
            if is_sound and not self._closed:
                self._idle.append(child)
                child.reaper = gevent.spawn_later(IDLE_SECONDS, self._end_if_idle, child)
            else:
                self._end(child)

    def _start(self) -> Child:
        self._living += 1
        try:
            with self._opening:
                self._folder = self._folder or self._closing_folder.enter_context(self._open_folder())
            child = Child(self._folder, self._plugin)
        except BaseException:
            self._leave_folder()
            raise
        self._monitor.watch(child.pid, Limit(MEMORY, child.stop_for_memory, counts_descendants=True))
        return child

    def _end_if_idle(self, child: Child) -> None:
        if child in self._idle:
            self._idle.remove(child)
            self._end(child)

    def _end(self, child: Child) -> None:
        self._monitor.forget(child.pid)
        try:
            child.kill()
        finally:
            self._leave_folder()

    def _leave_folder(self) -> None:
        self._living -= 1
        if not self._living:
            self._folder = None
            self._closing_folder.pop_all().close()


def _serve(services: Services, request: Any) -> Any:
    """Carry out a child's request to a host service. `services` holds only what the running method is granted."""
    try:
        name, method, arguments = request["to"], request["method"], request["arguments"]
        if name not in services or method.startswith("_") or method not in vars(SERVICES[name]):
            raise NotGranted("That service is not granted here.")
        arguments = load_arguments(getattr(SERVICES[name], method), arguments)
    except (KeyError, TypeError, AttributeError):
        raise Broken from None
    return getattr(services[name], method)(**arguments)
