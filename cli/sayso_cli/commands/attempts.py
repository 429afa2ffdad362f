"""`sayso attempt`, which lists and shows attempts, and resolves those whose outcome is unknown."""

import json
from enum import StrEnum, auto
from typing import Annotated
from uuid import UUID

import typer

from sayso_shared.errors import PlainError

app = typer.Typer(help="See approved actions, and settle unknown outcomes.")

Id = Annotated[UUID, typer.Argument(help="From `sayso attempt list`.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


class State(StrEnum):
    queued = auto()
    executing = auto()
    succeeded = auto()
    failed_safe = auto()
    outcome_unknown = auto()
    manually_resolved = auto()


@app.command("list")
def list_(
    words: Annotated[
        list[str] | None, typer.Argument(help="A reference or part of one, a plugin, an action or a person.")
    ] = None,
    state: Annotated[State | None, typer.Option(help="Only those in this state.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="At most this many.")] = 1000,
    as_json: AsJson = False,
) -> None:
    """List attempts, the latest first. Words narrow it to those that match them all."""
    from sayso_cli.connecting import database
    from sayso_cli.printing import print_json, print_table
    from sayso_shared.admin.attempt_search import matches
    from sayso_shared.admin.attempts import list_attempts
    from sayso_shared.db.tables import attempts

    in_state = [attempts.c.state == state.value] if state else []
    with database() as connection:
        found = list_attempts(connection, matches(connection, " ".join(words or [])), *in_state, limit=limit)
    if as_json:
        print_json(found)
        return
    if_empty = f"No attempt is in the state {state}." if state else "There are no attempts."
    columns = ["id", "state", "person", "plugin", "action", "created_at", "reference", "reason"]
    print_table(found, columns, "No attempt matches." if words else if_empty)


@app.command()
def show(
    words: Annotated[list[str], typer.Argument(metavar="ID", help="Its id, or its reference or part of that.")],
    as_json: AsJson = False,
) -> None:
    """Show one attempt, and why it failed. Its reference is what to look for in the outside service."""
    from sayso_cli.connecting import database
    from sayso_cli.printing import print_json
    from sayso_shared.admin.attempt_search import matches
    from sayso_shared.admin.attempts import list_attempts

    with database() as connection:
        found = list_attempts(connection, matches(connection, " ".join(words)), limit=2)
    if not found:
        raise PlainError("No attempt has that id or reference; `sayso attempt list` shows them.")
    if len(found) > 1:
        raise PlainError("Several attempts match that; give it to `sayso attempt list` to see them.")
    [attempt] = found
    if as_json:
        print_json(attempt)
    else:
        attempt["receipt"] = json.dumps(attempt["receipt"]) if attempt["receipt"] else None
        print("\n".join(f"{name:15}{value}" for name, value in attempt.items() if value is not None))


@app.command()
def resolve(
    id: Id,
    happened: Annotated[
        bool | None, typer.Option("--happened/--did-not-happen", help="What you found in the outside service.")
    ] = None,
) -> None:
    """Record what became of an attempt whose outcome is unknown. Its person is told, and nothing is run again."""
    from sayso_cli.connecting import database
    from sayso_shared.admin.settling import resolve_attempt

    if happened is None:  # Typer's own refusal would name only the first of the two.
        raise PlainError("Say what you found in the outside service: add --happened or --did-not-happen.")
    with database() as connection:
        resolve_attempt(connection, id, happened=happened)
    print("Recorded. The person will be told.")
