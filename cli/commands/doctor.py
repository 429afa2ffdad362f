"""`sayso doctor`."""

from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def doctor(
    model: Annotated[
        bool, typer.Option("--model", help="Try a dozen typical requests on the configured model.")
    ] = False,
) -> None:
    """Check the settings, and optionally what the model understands. Nothing is stored or executed."""
    from cli.launcher.checks import check_settings
    from shared.logs import configure_logs
    from shared.registry import load_registry
    from shared.settings import ModelSettings, Settings, load

    check_settings()
    settings = load(Settings)
    configure_logs("doctor", settings.log_level)
    registry = load_registry(settings)
    print("The settings and the plugins are valid.")
    if not model:
        return

    from services.runtime.choosing import choose_provider
    from services.runtime.trial import NOW, try_provider

    provider, verdicts = choose_provider(load(ModelSettings)), []
    print(f"Trying {provider.model} ({provider.name}), as if today were {NOW:%A %Y-%m-%d}.\n")
    for result in try_provider(registry, provider):
        verdicts.append(result.is_right)
        understood = "".join(filter(str.isprintable, result.understood))  # A model's words must not steer the terminal.
        print(f"{'ok   ' if result.is_right else 'WRONG'} {result.said}\n      {understood} ({result.seconds:.1f} s)")
    print(f"\n{sum(verdicts)} of {len(verdicts)} understood.")
    raise typer.Exit(0 if all(verdicts) else 1)
