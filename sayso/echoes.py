"""Takes a secret out of what a service says back. Plugins do not use this module."""

import html
import json
from urllib.parse import quote

# A shorter secret, such as a test's "token", turns up by chance, and hiding it would damage the response.
SHORTEST_IN_A_BODY = 8


def without_secret(text: str, secret: str) -> str:
    """Return the text without the secret, as it is or as JSON, HTML or an address writes it."""
    if not secret:
        return text
    as_json = json.dumps(secret)[1:-1]
    in_json = (as_json.replace("/", r"\/"), as_json, json.dumps(secret, ensure_ascii=False)[1:-1])
    for form in dict.fromkeys((*in_json, html.escape(secret), quote(secret, safe=""), quote(secret), secret)):
        text = text.replace(form, "[secret]")
    return text


def reply_text(text: str, secret: str) -> str:
    """Return a response's body as a plugin gets it."""
    return without_secret(text, secret) if len(secret) >= SHORTEST_IN_A_BODY else text
