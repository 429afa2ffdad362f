"""`sayso status`, which shows how Sayso is doing."""

from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def status(as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """Show waiting work, workers, pauses and stuck attempts."""
    from sayso_cli.connecting import database
    from sayso_cli.printing import print_json, print_table
    from sayso_shared.admin.status import in_words, list_troubled_attempts, read_status

    with database() as connection:
        now, troubled = read_status(connection), list_troubled_attempts(connection)
    if as_json:
        print_json(vars(now) | {"attempts": troubled})
        return
    steps = [
        {"step": name, "waiting": step.waiting, "oldest": in_words(step.oldest_seconds) if step.waiting else None}
        for name, step in now.steps.items()
    ]
    print_table(steps, ["step", "waiting", "oldest"], "")
    print("\nWorkers:", ", ".join(f"{count} {kind}" for kind, count in now.workers.items()))
    print("Paused:", ", ".join(name for name, paused in now.paused.items() if paused) or "nothing")
    print(f"Attempts: {now.stuck_attempts} stuck, {now.unknown_attempts} with an unknown outcome\n")
    print_table(troubled, ["id", "state", "person", "plugin", "created_at", "reference"], "No attempt needs an admin.")
