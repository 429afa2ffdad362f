"""`sayso up`, `run`, `health` and `migrate`, which start the services and look after them."""

import gc
import os
from enum import StrEnum, auto
from typing import Annotated

import typer

from sayso_shared.workers.open_files import raise_open_file_limit

app = typer.Typer()

Copies = Annotated[int, typer.Option(min=1, max=16, metavar="N", help="How many of these workers to run.")]
WithFlower = Annotated[bool, typer.Option("--flower", help="Also run Flower, which shows workers and queues.")]


class ServiceName(StrEnum):
    ingress = auto()
    runtime = auto()
    executor = auto()
    notifier = auto()
    web = auto()
    flower = auto()


@app.command()
def up(
    runtime: Copies = 1,
    executor: Copies = 1,
    notifier: Copies = 1,
    flower: WithFlower = False,
    needs_fixing_status: Annotated[int, typer.Option(hidden=True)] = os.EX_CONFIG,  # For the launchd agent.
) -> None:
    """Start everything, and restart whatever dies.

    Postgres and Redis are embedded unless the settings name your own. Ctrl-C lets work in flight finish, and a second
    Ctrl-C does not wait.
    """
    raise_open_file_limit()
    _prepare_for_imports()
    from sayso_cli.launcher import starting

    copies = {"ingress": 1, "runtime": runtime, "executor": executor, "notifier": notifier, "web": 1}
    status = starting.up(copies, flower=flower)
    raise typer.Exit(needs_fixing_status if status == os.EX_CONFIG else status)


@app.command()
def run(service: ServiceName) -> None:
    """Run one service, for containers and process managers."""
    raise_open_file_limit()
    if service is ServiceName.flower:
        from sayso_cli.launcher import flower

        flower.main()
    else:
        _prepare_for_imports()
        from sayso_cli.launcher import starting

        starting.run(service)


@app.command()
def health(service: ServiceName) -> None:
    """Fail unless this service is alive on this machine.

    It is meant for the health check of a container or a process manager.
    """
    from sayso_cli.launcher.health import check_health

    check_health(service)


@app.command()
def migrate() -> None:
    """Bring the database up to this version's schema."""
    from sayso_cli import stores
    from sayso_cli.connecting import transaction
    from sayso_cli.upgrading import upgrade_database
    from sayso_shared.db.logins import set_logins
    from sayso_shared.db.migrate import take_migration_lock
    from sayso_shared.settings.groups import MigrationSettings, load

    settings = load(MigrationSettings)
    with stores.running(settings, redis=False) as urls:
        upgrade_database(settings, urls.database)
        with transaction(urls.database) as connection:
            take_migration_lock(connection)
            set_logins(connection, settings.login_passwords)
    print("The database is up to date.")


def _prepare_for_imports() -> None:
    gc.disable()  # Until the imports are done. They make little garbage, and looking for it slows the start.
    from sayso_cli.launcher.extras import import_without_extras
    from sayso_cli.launcher.patching import patch_for_imports

    patch_for_imports()
    import_without_extras()
