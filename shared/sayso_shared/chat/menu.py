"""What a person can type, as `/help`, Telegram's menu, an empty web chat and a model's prompt list it."""

from sayso.plugin import ROLES
from sayso.text import shorten
from sayso_plugins import BUILT_IN
from sayso_shared.plugin_host.contracts import Authority, Catalog
from sayso_shared.plugin_host.registry import Registry

# In the order shown, with the most used first.
MENU = {
    "list": "Your open todos",
    "done": "Complete a todo, by its number or words",
    "lists": "Your lists, or what is on one",
    "inbox": "Requests that wait for you, and those that you sent",
    "digest": "Show or change the time of your daily digest",
    "calendar": "Get a private feed for your calendar app",
    "web": "Get a link to the web chat",
    "timezone": "Show or change your time zone",
    "help": "What you can ask for",
    "cancel": "Withdraw the latest preview, and keep its draft",
    "discard": "Throw the latest draft away",
    "new": "Start a new conversation",
    "sessions": "List your conversations",
    "continue": "Go back to an earlier conversation",
}
_PLUGIN_COMMANDS = {action.command for plugin in BUILT_IN for action in plugin.manifest.actions}


def list_commands(catalog: Catalog) -> dict[str, str]:
    """Return the commands that a person with this catalog has, each with its purpose."""
    actions = [contract.action for contracts in catalog.values() for contract in contracts.values()]
    unusable = _PLUGIN_COMMANDS - {action.command for action in actions}
    left_out = {*unusable, *find_idle_commands(catalog)}
    commands = {name: purpose for name, purpose in MENU.items() if name not in left_out}
    for action in actions:
        if action.command and action.command not in MENU:
            commands.setdefault(action.command, shorten(action.description.partition("\n")[0], 80))
    return commands


def menu_of(registry: Registry, channel: str) -> dict[str, str]:
    """Return the one menu that everybody in a channel sees: the built-in commands that are turned on for any role."""
    usable = {name for role in ROLES for name in list_commands(registry.catalog(Authority(True, role, channel, [])))}
    return {name: purpose for name, purpose in MENU.items() if name in usable}


def find_idle_commands(catalog: Catalog) -> set[str]:
    """Return those of Sayso's own commands that would do nothing for a person with this catalog."""
    # The team plugin reads only who is on a list, so it is no reason to offer a feed of todos.
    contracts = (contract for plugin in catalog if plugin != "team" for contract in catalog[plugin].values())
    may_read = any(contract.action.permission == "todo:read:self" for contract in contracts)
    works = {"calendar": may_read, "digest": "digest" in catalog.get("agenda", ())}
    return {name for name in works if not works[name]}
