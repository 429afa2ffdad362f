"""The `/help` command."""

from sayso.text import shorten
from sayso_shared.chat.menu import MENU, examples_of
from sayso_shared.chat.messages import Message
from sayso_shared.plugin_host.registry import Catalog

INTERPRETER = "No model is set up, so the built-in interpreter reads your messages: plain English, kept on this server."


def write_help(catalog: Catalog, timezone: str, *, has_model: bool) -> Message:
    """Return the help for one person, with the examples and commands of the plugins that they may use."""
    manifests = [next(iter(contracts.values())).plugin.manifest for contracts in catalog.values()]
    examples = "\n".join(f"• {each}" for manifest in manifests for each in examples_of(manifest, has_model=has_model))
    actions = (contract.action for contracts in catalog.values() for contract in contracts.values())
    commands = {name: purpose for name, purpose in MENU.items() if name != "help"}
    for action in actions:
        if action.command and action.command not in MENU:
            commands.setdefault(action.command, shorten(action.description.partition("\n")[0], 80))
    parts = [
        "Tell me what you want. I show an exact preview, and act only when you tap its button.",
        f"Try:\n{examples}" if examples else "You have no permissions here yet. An admin can give you some.",
        "\n".join(f"/{name}: {purpose}" for name, purpose in commands.items()),
        f"Your time zone is {timezone}.",
    ]
    return Message("Sayso", "\n\n".join(parts), note="" if has_model else INTERPRETER)
