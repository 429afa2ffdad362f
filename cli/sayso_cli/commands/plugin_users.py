"""`sayso plugin users`, and the options with which an install says who may use the plugin."""

from typing import TYPE_CHECKING, Annotated

import typer

from sayso_shared.errors import PlainError
from sayso_shared.people.permissions import Users, to_use

if TYPE_CHECKING:
    from sqlalchemy import Connection

app = typer.Typer()

Names = Annotated[
    list[str] | None,
    typer.Option("--user", metavar="NAME", help="Let this person use it, besides admins. Repeat it for more."),
]
Everybody = Annotated[bool, typer.Option("--everybody", help="Let everybody use it, also people who are added later.")]


@app.command("users")
def users(
    id: Annotated[str, typer.Argument(help="The plugin's id.")],
    everybody: Annotated[
        bool | None, typer.Option(help="Open it to everybody, or leave it to admins and the people named.")
    ] = None,
) -> None:
    """Show or change who may use a plugin. `sayso user grant` and `revoke` change it for one person."""
    from sayso_cli.connecting import database
    from sayso_shared.plugin_host.installed import installing
    from sayso_shared.plugin_host.installed.rows import locked

    with database() as connection:
        locked(connection, id)
        if everybody is not None:
            installing.set_for_everybody(connection, id, everybody)
    print_users(id)


def find_users(connection: "Connection", names: list[str] | None, everybody: bool) -> Users:
    """Return the users that `--user` and `--everybody` ask for."""
    from sayso_shared.people.people import find_person

    if names and everybody:
        raise PlainError("Give either --user or --everybody, not both.")
    return Users(everybody, frozenset(find_person(connection, name).id for name in names or []))


def print_users(id: str) -> None:
    """Print who may use an installed plugin, and how to let somebody else."""
    from sayso_cli.connecting import database
    from sayso_shared.people.plugin_users import HOOKS_STAY, describe_users, find_hooked, read_users

    with database() as connection:
        present = read_users(connection)[id]
        print(f"Who may use it: {describe_users(connection, id, present)}.")
        if to_use(id) in find_hooked(connection):
            print(HOOKS_STAY)
    if not present.everybody:
        print(f"To let others: `sayso user grant NAME {to_use(id)}`, or `sayso plugin users {id} --everybody`.")
