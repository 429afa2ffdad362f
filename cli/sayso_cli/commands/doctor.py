"""`sayso doctor`, which checks an installation, or tries its model."""

import sys
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def doctor(
    model: Annotated[bool, typer.Option("--model", help="Instead, score the model on everyday conversations.")] = False,
    conversations: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With --model, play the conversations in this file.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="With --model, print JSON, with each transcript.")] = False,
    delete_webhook: Annotated[
        bool, typer.Option("--delete-webhook", help="First remove the bot's webhook, so that it can poll.")
    ] = False,
) -> None:
    """Check every setting and connection, and say each fix."""
    if model:
        from sayso_cli.launcher.patching import patch_for_imports

        patch_for_imports()  # The trial runs the workers in this process.
    elif conversations or as_json:
        raise typer.BadParameter("--conversations and --json go with --model")
    from sayso_cli.doctor.findings import fault
    from sayso_cli.settings.checks import check_settings, misspelt_settings
    from sayso_shared.logs import configure_logs

    # First, since a misspelt name can be the cause of a refusal.
    for sentence in (misspelt := list(misspelt_settings())):
        print(fault("Settings", sentence), file=sys.stderr if as_json else sys.stdout, flush=True)
    check_settings()
    configure_logs("doctor", "error")
    is_well = _try_model(conversations, as_json) if model else _check_all(delete_webhook)
    raise typer.Exit(0 if is_well and not misspelt else 1)


def _check_all(delete_webhook: bool) -> bool:
    """Print the finding of every check, and return whether none is a fault."""
    import contextlib
    import itertools

    from sayso_cli.doctor import installation, model_server, services
    from sayso_shared.plugin_host.registry import load_registry
    from sayso_shared.settings.groups import CoreSettings, WebhookSettings, load
    from sayso_shared.settings.model_groups import MediaSettings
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
        services.check_media(media),
        services.check_built_in_plugins(),
    ):
        if finding not in printed:  # A call to Telegram may find what the ingress has found too.
            print(finding, flush=True)
            printed.add(finding)
    return not any(finding.is_fault for finding in printed)


def _try_model(conversations: Path | None, as_json: bool) -> bool:
    """Print how the model does in everyday conversations, and return whether none went wrong."""
    from sayso_cli.doctor.trial.running import run_trial
    from sayso_shared.settings.groups import load
    from sayso_shared.settings.model_groups import MediaSettings

    return run_trial(load(MediaSettings), conversations, as_json=as_json)
