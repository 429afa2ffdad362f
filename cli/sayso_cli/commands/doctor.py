"""`sayso doctor`, which checks an installation, or tries its model."""

from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def doctor(
    model: Annotated[bool, typer.Option("--model", help="Instead, try a dozen typical requests on the model.")] = False,
    delete_webhook: Annotated[
        bool, typer.Option("--delete-webhook", help="First remove the bot's webhook, so that it can poll.")
    ] = False,
) -> None:
    """Check every setting and connection, and say each fix."""
    from sayso_cli.doctor.findings import fault
    from sayso_cli.settings.checks import check_settings, misspelt_settings
    from sayso_shared.logs import configure_logs

    # First, since a misspelt name can be the cause of a refusal.
    for sentence in (misspelt := list(misspelt_settings())):
        print(fault("Settings", sentence), flush=True)
    check_settings()
    configure_logs("doctor", "error")
    is_well = _try_model() if model else _check_all(delete_webhook)
    raise typer.Exit(0 if is_well and not misspelt else 1)


def _check_all(delete_webhook: bool) -> bool:
    """Print the finding of every check, and return whether none is a fault."""
    import contextlib
    import itertools

    from sayso_cli.doctor import installation, model_server, plugins, services
    from sayso_shared.plugin_host.registry import load_registry
    from sayso_shared.settings.groups import CoreSettings, MediaSettings, WebhookSettings, load
    from sayso_shared.telegram.client import Telegram, TelegramError

    settings, media, telegram = load(CoreSettings), load(MediaSettings), load(WebhookSettings)
    load_registry(settings)
    if delete_webhook:
        with contextlib.suppress(TelegramError):  # The check below says why.
            Telegram(telegram).call("deleteWebhook")
    report = installation.check_installation()
    printed = set()
    for finding in itertools.chain(
        report.findings,
        services.check_telegram(telegram, may_have_ingress=report.may_have_ingress),
        map(model_server.check_model, [media]),
        plugins.check_model_need(settings) if report.has_database else (),
        services.check_media(media),
        services.check_built_in_plugins(),
    ):
        if finding not in printed:  # A call to Telegram may find what the ingress has found too.
            print(finding, flush=True)
            printed.add(finding)
    return not any(finding.is_fault for finding in printed)


def _try_model() -> bool:
    """Print what the model makes of typical requests, and return whether all were right. Nothing is stored or run."""
    from sayso_runtime.model.trial import NOW, try_provider
    from sayso_runtime.providers import load_provider
    from sayso_shared.plugin_host.registry import load_registry
    from sayso_shared.settings.groups import CoreSettings, ModelSettings, load

    provider, verdicts = load_provider(load(ModelSettings)), []
    print(f"Trying {provider.model} ({provider.name}), as if today were {NOW:%A %Y-%m-%d}.\n")
    for result in try_provider(load_registry(load(CoreSettings)), provider):
        verdicts.append(result.is_right)
        understood = "".join(filter(str.isprintable, result.understood))  # A model's words must not steer the terminal.
        print(f"{'ok   ' if result.is_right else 'WRONG'} {result.said}\n      {understood} ({result.seconds:.1f} s)")
    print(f"\n{sum(verdicts)} of {len(verdicts)} understood.")
    return all(verdicts)
