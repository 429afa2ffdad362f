"""What a plugin may send and read through `Http`, in Sayso and in `sayso.testing`. Plugins do not use this module."""

import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import unquote

from sayso.echoes import reply_text, without_secret
from sayso.errors import NotGranted, Unreachable
from sayso.host import Reply
from sayso.manifest import Api

READS = ("GET", "HEAD")
WRITES = ("POST", "PUT", "PATCH", "DELETE")
LARGEST_REPLY = 8 * 1024 * 1024
NO_ADDRESS = "An admin needs to give this plugin the address of its service."
TOO_LARGE = "The service's reply is larger than 8 MB, which is more than I can read. Try asking for less."
MOST_HEADERS, LONGEST_HEADER = 32, 4096
NAME, VALUE = re.compile("[A-Za-z0-9_.-]{1,100}"), re.compile("[ -~]*")
# These frame the request, or could have a server treat it as one of another method or for another address.
RESERVED = re.compile(
    "content-length|transfer-encoding|accept-encoding|connection|keep-alive|upgrade|expect|te|trailer|proxy-.*"
    "|(x-)?host|forwarded|x-forwarded-.*|x-(original|rewrite)-ur[il]|x-(http-)?method(-override)?"
)


def granted_api(
    apis: Sequence[Api], settings: Mapping[str, Any], method: str, url: str, *, may_write: bool
) -> tuple[str, Api]:
    """Return the address and the api that this request is for.

    Raises NotGranted if the plugin may not send it, and Unreachable while it has no address at all.
    """
    by_address = {api.address(settings): api for api in apis}
    base = next((base for base in by_address if url.startswith(("/", f"{base}/")) or url == base), None)
    climbs = ".." in unquote(url.partition("?")[0]).split("/")
    if apis and not any(by_address):
        raise Unreachable(NO_ADDRESS)
    if not base or climbs:
        raise NotGranted("That address is not under any of the plugin's apis. Give a path that starts with /.")
    if method not in (allowed := READS + WRITES if may_write else READS):
        raise NotGranted(f"Only {', '.join(allowed)} can be sent from here.")
    return base, by_address[base]


def request_headers(api: Api, secret: str, given: Mapping[str, str] | None) -> dict[str, str]:
    """Return the plugin's headers together with that of the secret. Raise NotGranted for one that it may not send."""
    if len(given := given or {}) > MOST_HEADERS:
        raise NotGranted(f"A request can have at most {MOST_HEADERS} headers.")
    for name, value in given.items():
        if not (NAME.fullmatch(name) and len(value) <= LONGEST_HEADER and VALUE.fullmatch(value)):
            raise NotGranted(f"A header needs a plain name, and up to {LONGEST_HEADER} printable ASCII characters.")
        if RESERVED.fullmatch(_folded(name)) or (api.secret and _folded(name) == _folded(api.header)):
            raise NotGranted(f"A plugin cannot set the header {name}.")
    own = {name: value.strip() for name, value in given.items()}
    return own | ({api.header: api.prefix + secret} if api.secret else {})


def build_reply(api: Api, secret: str, status: int, text: str, headers: Mapping[str, str]) -> Reply:
    """Return a response as the plugin gets it, without anything that gives the secret away."""
    return Reply(status, reply_text(text, secret), reply_headers(api, secret, headers))


def reply_headers(api: Api, secret: str, received: Mapping[str, str]) -> dict[str, str]:
    """Return a response's headers without those that repeat the secret, and without cookies, which can stand for it."""
    withheld = ("set-cookie", _folded(api.header)) if api.secret else ()
    return {
        name: value
        for name, value in received.items()
        if _folded(name) not in withheld and without_secret(value, secret) == value
    }


def _folded(name: str) -> str:
    """Return the name as many servers compare it."""
    return name.lower().replace("_", "-")
