"""The adapter for the account that a plugin asks of each person. It is read for each call, and never registered."""

import re
from collections.abc import Iterator

from sayso.accounts import uses_account
from sayso.manifest import Manifest

FIELD_NAME = re.compile("[A-Za-z][A-Za-z0-9_]{0,63}")
MOST_FIELDS = 20


def faults(manifest: Manifest, *, is_installed: bool) -> Iterator[str]:
    """Yield each fault in the plugin's account, and in how its actions and addresses use that."""
    own, admins = manifest.account_fields, manifest.settings_fields
    if manifest.account_schema is None:
        asked = {name for action in manifest.actions for name in action.access}
        if "OwnAttachments" in asked and not is_installed:
            yield "only installed plugins can store files"
        if asked & {"Account", "AccountEditor"}:
            yield "a method asks for an account, but the plugin has none: pass account=YourAccount to define_plugin"
        return
    if not is_installed:
        yield "only installed plugins can have an account"
    if not (0 < len(own) <= MOST_FIELDS and all(map(FIELD_NAME.fullmatch, own))):
        yield f"its account needs from 1 to {MOST_FIELDS} fields, named with ASCII letters, digits or _"
    for name in sorted(own.keys() & admins.keys()):
        yield f"{name!r} is both in its settings and in its account; rename one"
    # Otherwise anybody could have Sayso call any address that it can reach, with whatever secret goes there.
    for name in sorted(own.keys() & {api.url_setting for api in manifest.apis}):
        yield f"{name!r} is an address, which only an admin may give; move it from its account to its settings"
    for action in manifest.actions:
        # A hook also runs for people who do not use the plugin, and a command for nobody.
        if action.effect in ("hook", "command") and uses_account(manifest, action):
            yield f"its {action.effect} {action.name} can use neither an account nor Http with an account's secret"
