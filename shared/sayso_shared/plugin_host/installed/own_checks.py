"""Runs a plugin's own validators on its settings, which its schema cannot express."""

import contextlib

from sayso.text import shorten
from sayso.wire import Failed
from sayso_shared.errors import PlainError
from sayso_shared.plugin_host.installed.archives import Archive
from sayso_shared.plugin_host.installed.setting_values import Values
from sayso_shared.plugin_host.scratch import scratch_folder
from sayso_shared.text import visible


def refused_settings(archive: Archive, plain: Values, *, of_account: bool = False) -> dict[str, str]:
    """Return the plugin's reasons for refusing settings, by their names, and under "" for several together.

    They are the admin's, or with `of_account` a person's own. This runs the plugin's code, so call it only
    once the review is accepted.
    """
    from sayso_shared.plugin_host.children import Children  # Most commands start no child.

    id = archive.manifest.id
    with contextlib.closing(Children(lambda: scratch_folder(id, archive.files), id)) as children:
        try:
            refused: dict[str, str] = (children.check_account if of_account else children.check_settings)(plain, {})
        except Exception as error:
            cause = f" with {visible(str(error))}" if isinstance(error, Failed) else ""
            raise PlainError(f"The plugin {id} failed{cause} as it checked its settings; tell its author.") from None
    return {name: visible(shorten(reason, 200)).rstrip(".") for name, reason in refused.items()}


def refusal(id: str, refused: dict[str, str]) -> PlainError:
    """Return the error that gives the first of these reasons."""
    name, reason = next(iter(refused.items()))
    which = f"the setting {visible(name)}" if name else "these settings together"
    return PlainError(f"Nothing was changed, since {id} refuses {which}: {reason}.")
