"""`sayso service install` and `remove`, step by step."""

import contextlib
import platform
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from sayso_cli import stores
from sayso_cli.connecting import transaction
from sayso_cli.launcher.checks import check_ports
from sayso_cli.launcher.welcome import describe_way_in, is_listening
from sayso_cli.service.definition import Definition, kept_variables, variables_script
from sayso_cli.service.launchd import Launchd
from sayso_cli.service.manager import Manager
from sayso_cli.service.systemd import Systemd
from sayso_cli.settings.checks import checked_settings
from sayso_cli.whole_files import replacing
from sayso_shared.errors import PlainError
from sayso_shared.settings.groups import CoreSettings


def manager_here(options: Sequence[str] = ()) -> Manager:
    """Return this system's manager, for a service that runs `sayso up` with these options in the working directory."""
    definition = Definition(Path.cwd(), options)
    if not all(text.isprintable() for text in (str(definition.folder), *definition.command)):
        raise PlainError("A service's paths cannot hold unprintable characters, such as a tab; rename the folder.")
    return Launchd(definition) if platform.system() == "Darwin" else Systemd(definition)


def show(manager: Manager) -> None:
    """Print the manager's file, and on stderr what else an install would write."""
    names = ", ".join(sorted(kept_variables()))
    print(manager.render(), end="", flush=True)
    print(
        f"\nWithout --print, this goes to {manager.file}, and these variables go to the private file "
        f"{manager.definition.variables_file}: {names}.",
        file=sys.stderr,
    )


def install(manager: Manager, *, flower: bool) -> None:
    """Install and start the service, in place of any that this folder has, and say how to use it."""
    manager.check_available()
    settings = checked_settings()
    if settings.database_url:
        with transaction(settings.database_url.get_secret_value()):
            pass  # The service would take a wrong address for a server that is down, and keep trying it.
    _replace_service(manager, settings, flower=flower)
    print(f"Installed {manager.file}, for the data in {settings.home}.")
    print(f"  Log:      {manager.log_command}")
    print(f"  Restart:  {manager.restart_command}", flush=True)
    while not is_listening(settings.web_host, settings.web_port):
        if not manager.is_running():
            raise PlainError("The service is installed, but Sayso stopped while it was starting; its log says why.")
        time.sleep(0.2)
    with stores.running(settings, redis=False) as urls, transaction(urls.database) as connection:
        print(f"Sayso is up. {describe_way_in(connection, settings)}")


def remove(manager: Manager) -> None:
    """Stop the service, and delete the files that `install` wrote."""
    if not manager.file.exists():
        raise PlainError("This folder has no service; run this in the folder, and as the user, that installed it.")
    manager.check_available()
    manager.stop()
    _delete_files(manager)
    print(f"Stopped Sayso, and removed {manager.file}. Your data and .env are as they were.")


def _replace_service(manager: Manager, settings: CoreSettings, *, flower: bool) -> None:
    """Write the service's files and start it. After a failure, things are put back as they were."""
    files = {manager.definition.variables_file: variables_script(), manager.file: manager.render().encode()}
    earlier = {path: path.read_bytes() for path in files if path.exists()}
    with contextlib.ExitStack() as undo:
        if manager.file in earlier:
            manager.stop()
            undo.callback(manager.start)
        with stores.reserving(settings):
            check_ports(settings, flower=flower)
        undo.callback(_write_files, manager, earlier)
        undo.callback(_delete_files, manager)
        _write_files(manager, files)
        undo.callback(_stop_if_able, manager)
        manager.start()
        undo.pop_all()


def _write_files(manager: Manager, files: Mapping[Path, bytes]) -> None:
    for path, contents in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(contents)
        if path == manager.file:
            path.chmod(0o644)  # systemd warns of a unit that is private.


def _delete_files(manager: Manager) -> None:
    manager.file.unlink(missing_ok=True)
    manager.definition.variables_file.unlink(missing_ok=True)
    manager.forget()


def _stop_if_able(manager: Manager) -> None:
    with contextlib.suppress(PlainError):  # The failure to report is the one that led here.
        manager.stop()
