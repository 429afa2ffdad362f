"""Tells an admin which plugins need a model, when there is none."""

from collections.abc import Collection

from sqlalchemy import Connection, text

from sayso_cli.connecting import database
from sayso_shared.plugin_host.installed.installing import list_plugins
from sayso_shared.settings.groups import ModelSettings, load


def describe_model_need(connection: Connection, ids: Collection[str]) -> str | None:
    """Return which actions of these plugins nobody can ask for without a model, or None if none are held up so."""
    needing = [
        f"{plugin.id} ({', '.join(plugin.needs_model_for)})"
        for plugin in list_plugins(connection)
        if plugin.id in ids and plugin.needs_model_for
    ]
    if not needing or _has_model(connection):
        return None
    return f"No model is set up, and these need one: {', '.join(needing)}. Set SAYSO_MODEL_API_KEY and restart Sayso."


def print_model_need(*ids: str) -> None:
    """Print what `describe_model_need` returns, if anything."""
    with database() as connection:
        if sentence := describe_model_need(connection, ids):
            print(sentence)


def _has_model(connection: Connection) -> bool:
    """Return whether Sayso has a model. A running one is asked, since it may have other settings than this shell."""
    alive = set(connection.scalars(text("SELECT kind FROM live_workers")))
    return "interpreter" not in alive if "runtime" in alive else load(ModelSettings).has_model
