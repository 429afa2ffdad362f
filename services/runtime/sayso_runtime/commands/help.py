"""The `/help` command."""

from sayso_shared.chat.menu import list_commands
from sayso_shared.chat.messages import Message
from sayso_shared.plugin_host.contracts import Catalog

INTERPRETER = "No model is set up, so the built-in interpreter reads your messages: plain English, kept on this server."


def write_help(catalog: Catalog, timezone: str, *, has_model: bool) -> Message:
    """Return the help for one person, with the examples and commands of the plugins that they may use."""
    manifests = [next(iter(contracts.values())).plugin.manifest for contracts in catalog.values()]
    examples = "\n".join(f"• {each}" for manifest in manifests for each in manifest.examples)
    parts = [
        "Tell me what you want. I show an exact preview, and act only when you tap its button.",
        f"Try:\n{examples}" if examples else "You have no permissions here yet. An admin can give you some.",
        "\n".join(f"/{name}: {purpose}" for name, purpose in list_commands(catalog).items() if name != "help"),
        f"Your time zone is {timezone}.",
    ]
    return Message("Sayso", "\n\n".join(parts), note="" if has_model else INTERPRETER)
