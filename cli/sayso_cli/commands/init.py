"""`sayso init`, which sets up a bot by asking questions."""

import typer

app = typer.Typer()


@app.command()
def init() -> None:
    """Set up a bot, step by step.

    It asks for a bot token, a model key and a time zone, tries each, writes .env, and prints your invite.
    """
    from sayso_cli.setup.steps import set_up

    set_up()
