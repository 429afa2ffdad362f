"""`sayso task`."""

import sys
from enum import StrEnum, auto
from typing import Annotated

import typer

app = typer.Typer(help="Get at the stored todos.")

PROVENANCE = ("attempt_id", "proposal_id", "proposal_version", "payload_hash")


class Format(StrEnum):
    jsonl = auto()


@app.command()
def export(format: Annotated[Format, typer.Option(help="jsonl is one JSON object a line.")] = Format.jsonl) -> None:
    """Write every todo to stdout, oldest first."""
    import orjson
    from sqlalchemy import select

    from cli.connecting import database
    from shared.tables import tasks

    query = select(tasks).order_by(tasks.c.created_at, tasks.c.id).execution_options(yield_per=1000)
    with database() as connection:
        for row in connection.execute(query).mappings():
            task = {str(name): value for name, value in row.items()}
            task["provenance"] = {name: task.pop(name) for name in PROVENANCE}
            sys.stdout.buffer.write(orjson.dumps(task, option=orjson.OPT_APPEND_NEWLINE))
    sys.stdout.flush()
