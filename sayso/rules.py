"""Which requests a plugin may make, in Sayso and in `sayso.testing` alike. Plugins do not use this module."""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import unquote

from sayso.errors import NotGranted
from sayso.manifest import Api

READS = ("GET", "HEAD")
WRITES = ("POST", "PUT", "PATCH", "DELETE")
LARGEST_REPLY = 8 * 1024 * 1024
TOO_LARGE = "The service's reply is larger than 8 MB, which is more than I can read. Try asking for less."
MAY_WRITE = ("observe", "install", "run")
"""The methods of hooks and commands that do not come before an approval."""


def granted_api(
    apis: Sequence[Api], settings: Mapping[str, Any], method: str, url: str, *, may_write: bool
) -> tuple[str, Api]:
    """Return the address and the api that this request is for. Raise NotGranted if the plugin may not send it."""
    by_address = {api.address(settings): api for api in apis}
    base = next((base for base in by_address if url.startswith(("/", f"{base}/")) or url == base), None)
    climbs = ".." in unquote(url.partition("?")[0]).split("/")
    if not base or climbs or method not in (READS + WRITES if may_write else READS):
        raise NotGranted("That address or method is not granted here.")
    return base, by_address[base]
