"""The check of which plugins need a model."""

import contextlib
from collections.abc import Iterator

from sayso_cli.connecting import database
from sayso_cli.doctor.findings import Finding
from sayso_cli.plugins.model_need import describe_model_need
from sayso_shared.errors import PlainError
from sayso_shared.plugin_host.installed.installing import list_plugins
from sayso_shared.plugin_host.registry import load_registry
from sayso_shared.settings.groups import CoreSettings


def check_model_need(settings: CoreSettings) -> Iterator[Finding]:
    """Yield a finding if plugins that are on need a model and there is none. Having none is a choice, and no fault."""
    on, sentence = set(load_registry(settings).catalog(None)), None
    with contextlib.suppress(PlainError), database() as connection:  # The check of Postgres says why it fails.
        if settings.installed_plugins:
            on |= {plugin.id for plugin in list_plugins(connection) if not plugin.built_in} - set(settings.plugins_off)
        sentence = describe_model_need(connection, on)
    if sentence:
        yield Finding("Plugins", sentence)
