"""`sayso init`."""

import typer

app = typer.Typer()


@app.command()
def init() -> None:
    """Set up a bot, step by step: its token, a model, and your own link to it. The answers go into .env."""
    from cli.setup import set_up

    set_up()
