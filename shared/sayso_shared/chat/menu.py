"""What a person can type, as `/help`, Telegram's menu and an empty web chat list it."""

from sayso.manifest import Manifest
from sayso_shared.plugin_host.interpreted import INTERPRETED

# In the order shown, with the most used first.
MENU = {
    "list": "Your open todos",
    "done": "Complete a todo, by its number or words",
    "lists": "Your lists, or what is on one",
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


def examples_of(manifest: Manifest, *, has_model: bool) -> list[str]:
    """Return those of a plugin's examples that will be understood.

    With no model, the built-in interpreter would make a todo of another plugin's sentence.
    """
    return [each for each in manifest.examples if has_model or manifest.id in INTERPRETED or each.startswith("/")]
