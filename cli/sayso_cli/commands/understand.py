"""`sayso understand`, which shows what Sayso would do with each message."""

from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def understand(
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON lines.")] = False,
    others: Annotated[
        list[str] | None,
        typer.Option("--with", metavar="NAME", help="Suppose that this person is here too. Can be repeated."),
    ] = None,
) -> None:
    """Say what Sayso would do with each line of stdin.

    Each line is read as a new person's first message, by whichever model is set. Nothing is stored.
    """
    from sayso_cli.launcher.patching import patch_for_imports

    patch_for_imports()  # A model is asked about several lines at once.
    from sayso_cli.understanding import understand_lines

    raise typer.Exit(0 if understand_lines(others or [], as_json=as_json) else 1)
