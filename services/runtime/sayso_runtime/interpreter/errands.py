"""Finds the steps of an errand, as in "Ask files to list the folder, then ask files to write a file"."""

import re
from collections.abc import Sequence

from sayso.manifest import Manifest


def split_steps(text: str, plugins: Sequence[Manifest]) -> list[str]:
    """Return the requests in a message. Only a plugin's name starts another, since any content may have a "then"."""
    if not plugins:
        return [text]
    names = "|".join(re.escape(plugin.display_name) for plugin in plugins)
    return re.split(rf"(?i)(?:[,;.]\s|\s)(?:and )?then,? (?=(?:ask|tell|use) (?:{names}) to )", text)
