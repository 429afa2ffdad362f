"""`python fork_server.py KIND` imports what that kind of `sayso` command needs, and then forks once for each.

It reads one request on each line, as JSON, and prints one answer.
"""

import gc
import importlib
import json
import os
import sys

from sayso_cli.launcher.patching import patch_for_imports
from sayso_cli.main import main

SERVICES = [f"sayso_{name}.main" for name in ("ingress", "runtime", "executor", "notifier", "web")]
# What Celery imports only once a service has started.
CELERY = ["kombu.transport.redis", "celery.app.amqp", "celery.app.control", "celery.worker.consumer"]
IMPORTS = {
    "services": ["sayso_cli.launcher.starting", "alembic.command", *SERVICES, *CELERY],
    "commands": [
        "alembic.command",
        "sayso_cli.connecting",
        "sayso_cli.data.restoring",
        "sayso_cli.kit.building",
        "sayso_cli.launcher.health",
        "sayso_shared.bootstrap",
    ],
}


def start(arguments, env, cwd, streams, python):
    """Return the id of a process that runs the command, with its standard streams on these three files."""
    if pid := os.fork():
        return pid
    status = 1
    try:
        for number, path in enumerate(streams):
            os.dup2(opened := os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND), number)
            os.close(opened)
        os.chdir(cwd)
        os.environ.clear()
        os.environ.update(env)
        sys.stdout.reconfigure(encoding=env.get("PYTHONIOENCODING"))
        sys.argv, sys.executable = arguments, python
        main()
    except SystemExit as ended:
        sys.stdout.flush()
        status = ended.code or 0
    finally:
        os._exit(status)


def poll(pid):
    """Return the status of a process that has ended, or None."""
    ended, status = os.waitpid(pid, os.WNOHANG)
    return os.waitstatus_to_exitcode(status) if ended else None


def serve(kind):
    gc.disable()
    if kind == "services":
        patch_for_imports()
    for module in IMPORTS[kind]:
        importlib.import_module(module)
    gc.freeze()
    gc.enable()
    for line in sys.stdin:
        verb, *values = json.loads(line)
        print(json.dumps({"start": start, "poll": poll}[verb](*values)), flush=True)
    os._exit(0)


if __name__ == "__main__":
    serve(sys.argv[1])
