"""`sayso service install` and `remove`."""

from typing import Annotated

import typer

from sayso_cli.commands.services import Copies, WithFlower

app = typer.Typer(help="Keep Sayso running, with systemd or launchd.")


@app.command()
def install(
    runtime: Copies = 1,
    executor: Copies = 1,
    notifier: Copies = 1,
    flower: WithFlower = False,
    only_print: Annotated[bool, typer.Option("--print", help="Show the unit or agent, and change nothing.")] = False,
) -> None:
    """Run `sayso up` in this folder, now and after a reboot.

    The service reads .env at each start, and keeps this shell's settings. Install again to change those or the options.
    """
    from sayso_cli.service import installing

    copies = {"runtime": runtime, "executor": executor, "notifier": notifier}
    options = [f"--{name}={count}" for name, count in copies.items() if count > 1]
    manager = installing.manager_here([*options, "--flower"] if flower else options)
    if only_print:
        installing.show(manager)
    else:
        installing.install(manager, flower=flower)


@app.command()
def remove() -> None:
    """Stop and remove this folder's service. The data stays."""
    from sayso_cli.service import installing

    installing.remove(installing.manager_here())
