"""The headers that a plugin may send and read, in Sayso and in `sayso.testing`. Plugins do not use this module."""

import re
from collections.abc import Mapping

from sayso.echoes import without_secret
from sayso.errors import NotGranted
from sayso.manifest import Api

MOST_HEADERS, LONGEST_HEADER = 32, 4096
NAME, VALUE = re.compile("[A-Za-z0-9_.-]{1,100}"), re.compile("[ -~]*")
# These frame the request, or could have a server treat it as one of another method or for another address.
RESERVED = re.compile(
    "content-length|transfer-encoding|accept-encoding|connection|keep-alive|upgrade|expect|te|trailer|proxy-.*"
    "|(x-)?host|forwarded|x-forwarded-.*|x-(original|rewrite)-ur[il]|x-(http-)?method(-override)?"
)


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
