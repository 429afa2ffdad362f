"""Which plugins the built-in interpreter knows, and so which need a model."""

from sayso.manifest import Manifest

INTERPRETED = ("todo", "reminder", "agenda", "lists")


def actions_needing_model(manifest: Manifest) -> list[str]:
    """Return the names of a plugin's actions that only a model can choose.

    The built-in interpreter knows only its own plugins, so any other action needs a command.
    """
    offered = [action for action in manifest.actions if action.effect in ("read", "proposal") and not action.hidden]
    return [action.name for action in offered if not action.command and manifest.id not in INTERPRETED]
