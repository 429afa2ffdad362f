"""`sayso status`, which shows how Sayso is doing."""

from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def status(as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """Show what is wrong, the waiting work and the workers."""
    from sayso_cli.connecting import database
    from sayso_cli.printing import print_json, print_table
    from sayso_cli.troubles import find_troubles, print_troubles
    from sayso_shared.admin.status import in_words, list_troubled_attempts, read_status
    from sayso_shared.errors import TemporaryError

    try:
        with database() as connection:
            troubles = find_troubles(connection)
            now, troubled = read_status(connection), list_troubled_attempts(connection)
    except TemporaryError:
        if as_json:
            print_json({"troubles": find_troubles(None)})
        else:
            print_troubles(find_troubles(None))
        raise
    if as_json:
        print_json({"troubles": troubles} | vars(now) | {"attempts": troubled})
        return
    print_troubles(troubles)
    print()
    steps = [
        {"step": name, "waiting": step.waiting, "oldest": in_words(step.oldest_seconds) if step.waiting else None}
        for name, step in now.steps.items()
    ]
    print_table(steps, ["step", "waiting", "oldest"], "")
    print("\nWorkers:", ", ".join(f"{count} {kind}" for kind, count in now.workers.items()))
    print("Paused:", ", ".join(name for name, paused in now.paused.items() if paused) or "nothing")
    print(f"Attempts: {now.stuck_attempts} stuck, {now.unknown_attempts} with an unknown outcome\n")
    columns = ["id", "state", "person", "plugin", "action", "created_at", "reference"]
    print_table(troubled, columns, "No attempt needs an admin.")
