"""`sayso pause` and `sayso resume`."""

from typing import Annotated

import typer

app = typer.Typer()

Switch = Annotated[str, typer.Argument(help="intake, model, execution, delivery or plugin:ID.")]


@app.command()
def pause(switch: Switch) -> None:
    """Stop part of Sayso at once, without a restart. Paused work waits."""
    from sayso_cli.connecting import database
    from sayso_shared.admin.pauses import PLUGIN_SWITCH, SWITCHES, set_paused

    with database() as connection:
        changed = set_paused(connection, switch, True)
    print(f"{switch} {'is' if changed else 'was already'} paused. {SWITCHES.get(switch, PLUGIN_SWITCH)}")


@app.command()
def resume(switch: Switch) -> None:
    """Let paused work go on."""
    from sayso_cli.connecting import database
    from sayso_shared.admin.pauses import set_paused

    with database() as connection:
        changed = set_paused(connection, switch, False)
    print(f"{switch} is running again." if changed else f"{switch} was not paused.")
