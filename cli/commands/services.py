"""`sayso up`, `sayso run` and `sayso migrate`."""

import gc
from enum import StrEnum, auto
from typing import Annotated

import typer

app = typer.Typer()

Copies = Annotated[int, typer.Option(min=1, max=16, metavar="N", help="How many of these workers to run.")]


class Service(StrEnum):
    ingress = auto()
    runtime = auto()
    executor = auto()
    notifier = auto()
    web = auto()


@app.command()
def up(runtime: Copies = 1, executor: Copies = 1, notifier: Copies = 1) -> None:
    """Start everything, and restart whatever dies.

    Postgres and Redis are embedded unless the settings name your own. Ctrl-C lets work in flight finish, and a second
    Ctrl-C does not wait.
    """
    _prepare_for_imports()
    from cli.launcher import starting

    if not starting.up({"ingress": 1, "runtime": runtime, "executor": executor, "notifier": notifier, "web": 1}):
        raise typer.Exit(1)


@app.command()
def run(service: Service) -> None:
    """Run one service, for containers and process managers."""
    _prepare_for_imports()
    from cli.launcher import starting

    starting.run(service)


@app.command()
def migrate() -> None:
    """Bring the database up to this version's schema."""
    from cli import stores
    from cli.connecting import migrate_database
    from shared.settings import Settings, load

    with stores.running(load(Settings), redis=False) as urls:
        migrate_database(urls.database)
    print("The database is up to date.")


def _prepare_for_imports() -> None:
    gc.disable()  # Until the imports are done. They make little garbage, and looking for it slows the start.
    from cli.launcher.patching import patch_for_imports

    patch_for_imports()
