"""`python server.py LISTENER MODULE...` imports the modules when first asked, and runs the first in each fork."""

import contextlib
import fcntl
import gc
import importlib
import marshal
import os
import runpy
import select
import signal
import socket
import sys


def warm_up(modules):
    gc.disable()
    for module in modules:
        importlib.import_module(module)
    del sys.modules[modules[0]]  # It is to run as `__main__`.
    if modules[0] == "sayso.child":
        build_validators()
    gc.freeze()
    gc.enable()


def build_validators():
    """The wire builds one for each argument when it is first used."""
    from sayso.calls import Calls
    from sayso.wire import load

    for method in filter(callable, vars(Calls).values()):
        for name in getattr(method, "__annotations__", ()):
            with contextlib.suppress(Exception):
                load(method, name, None)


def run(module, client):
    """Take the place of the client's process, run the module, and tell the client the status."""
    status, answers = 1, fcntl.fcntl(client, fcntl.F_DUPFD_CLOEXEC, 100)  # Clear of those that the module will open.
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        with client, client.makefile("rb") as request:
            for number, stream in enumerate(socket.recv_fds(client, 1, 3)[1]):
                os.dup2(stream, number)
                os.close(stream)
            sys.argv[1:], env, cwd, group = marshal.load(request)
        os.setpgid(0, group)
        os.chdir(cwd)
        os.environ.clear()
        os.environ.update(env)
        runpy.run_module(module, run_name="__main__", alter_sys=True)
        status = 0
    except SystemExit as ended:
        status = int(bool(ended.code))
    finally:
        with contextlib.suppress(OSError, ValueError):
            sys.stdout.flush()
            os.write(answers, bytes([status]))
        os._exit(status)


def collect(*_):
    """Wait for the forks that have ended, so that they are gone and their CPU time is counted."""
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def serve(listener, modules):
    def is_asked():
        return sys.stdin not in select.select([listener, sys.stdin], [], [])[0]

    if is_asked():
        warm_up(modules)
    signal.signal(signal.SIGCHLD, collect)
    while is_asked():
        with listener.accept()[0] as client:
            if not os.fork():
                listener.close()
                run(modules[0], client)
    os._exit(0)


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])), sys.argv[2:])
