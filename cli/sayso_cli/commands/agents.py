"""`sayso agent`: the outside programs that may ask a person for actions."""

import sys
from contextlib import nullcontext
from dataclasses import asdict
from typing import Annotated

import typer

from sayso_cli.printing import print_json, print_table

app = typer.Typer(help="Let an outside agent ask for actions, which a person approves.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="What its previews call it.")]


# An option takes one value, so the further words of `--allow A B` arrive as extra arguments.
@app.command(context_settings={"allow_extra_args": True})
def add(
    context: typer.Context,
    name: Name,
    person: Annotated[str, typer.Option("--for", metavar="PERSON", help="Whom it asks, and acts for.")],
    allowed: Annotated[
        list[str],
        typer.Option("--allow", metavar="PLUGIN[.ACTION]...", help="What it may ask for. Reads need no tap."),
    ],
) -> None:
    """Add an agent, and print its token, last and once."""
    from sayso_cli.connecting import database
    from sayso_shared.agents.managing import add_agent
    from sayso_shared.people.people import find_person
    from sayso_shared.plugin_host.installed.generations import Generations
    from sayso_shared.plugin_host.registry import load_registry
    from sayso_shared.settings.groups import CoreSettings, load

    settings = load(CoreSettings)
    registry = load_registry(settings)
    with database() as connection:
        if settings.installed_plugins:
            Generations(registry, lambda: nullcontext(connection)).refresh()
        found = find_person(connection, person)
        added = add_agent(connection, registry, name, found, [*allowed, *context.args])
    # Only the token goes to stdout, so that a script can keep it.
    lines = [f"Added {added.name}, which acts for {found.name}."]
    if added.writes:
        lines.append(f"It may ask for, with a tap each time: {', '.join(added.writes)}.")
    if added.reads:
        lines.append(f"It may read, with no tap: {', '.join(added.reads)}.")
    lines.append("An agent with a shell on Sayso's own account can go round Sayso, so run it as another user.")
    lines.append("Give it this as SAYSO_AGENT_TOKEN. It is not shown again.")
    print(*lines, sep="\n", file=sys.stderr, flush=True)
    print(added.token)


@app.command("list")
def list_(as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """Show the agents, whom each asks and what it may ask for."""
    from sayso_cli.connecting import database
    from sayso_shared.agents.managing import list_agents

    with database() as connection:
        rows = [asdict(agent) for agent in list_agents(connection)]
    if as_json:
        print_json(rows)
        return
    print_table(
        [row | {"allowed": " ".join(row["allowed"])} for row in rows],
        ["name", "person", "open_requests", "last_used_at", "allowed"],
        "There are no agents; `sayso agent add` adds one.",
    )


@app.command()
def remove(name: Name) -> None:
    """End an agent's token, and close its open requests."""
    from sayso_cli.connecting import database
    from sayso_shared.agents.managing import find_named
    from sayso_shared.db.tables import agents
    from sayso_shared.people.people import remove_agents

    with database() as connection:
        agent = find_named(connection, name)
        remove_agents(connection, agents.c.id == agent.id)
    print(f"Removed {agent.name}, whose token no longer works.")
    if agent.open_requests:
        print(f"Its open requests are closed: {agent.open_requests}.")
