"""The `/help` command."""

from sayso.text import shorten
from sayso_plugins import BUILT_IN
from sayso_shared.chat.menu import MENU, examples_of
from sayso_shared.chat.messages import Message
from sayso_shared.plugin_host.registry import Catalog

INTERPRETER = "No model is set up, so the built-in interpreter reads your messages: plain English, kept on this server."
_PLUGIN_COMMANDS = {action.command for plugin in BUILT_IN for action in plugin.manifest.actions}


def write_help(catalog: Catalog, timezone: str, *, has_model: bool) -> Message:
    """Return the help for one person, with the examples and commands of the plugins that they may use."""
    manifests = [next(iter(contracts.values())).plugin.manifest for contracts in catalog.values()]
    examples = "\n".join(f"• {each}" for manifest in manifests for each in examples_of(manifest, has_model=has_model))
    parts = [
        "Tell me what you want. I show an exact preview, and act only when you tap its button.",
        f"Try:\n{examples}" if examples else "You have no permissions here yet. An admin can give you some.",
        "\n".join(f"/{name}: {purpose}" for name, purpose in list_commands(catalog).items() if name != "help"),
        f"Your time zone is {timezone}.",
    ]
    return Message("Sayso", "\n\n".join(parts), note="" if has_model else INTERPRETER)


def list_commands(catalog: Catalog) -> dict[str, str]:
    """Return the commands that a person with this catalog has, each with its purpose."""
    actions = [contract.action for contracts in catalog.values() for contract in contracts.values()]
    unusable = _PLUGIN_COMMANDS - {action.command for action in actions}
    left_out = {*unusable, *(() if may_read_todos(catalog) else ("digest", "calendar"))}
    commands = {name: purpose for name, purpose in MENU.items() if name not in left_out}
    for action in actions:
        if action.command and action.command not in MENU:
            commands.setdefault(action.command, shorten(action.description.partition("\n")[0], 80))
    return commands


def may_read_todos(catalog: Catalog) -> bool:
    contracts = (contract for actions in catalog.values() for contract in actions.values())
    return any(contract.action.permission == "todo:read:self" for contract in contracts)
