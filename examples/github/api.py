"""The requests to GitHub's REST API, and what its responses mean."""

import re
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from sayso import Http, Refused, Reply, TryLater

HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
MOST_PAGES = 10
MOVED = "That repository or issue has moved. Please ask again with its new name."
# Each of these proves that nothing was made. Any other error leaves that open.
REFUSALS = {
    **dict.fromkeys((301, 302, 307, 308), MOVED),
    400: "GitHub could not read the request.",
    401: "GitHub does not accept your token. Give a new one under Accounts in the web chat.",
    403: "GitHub does not allow that. Your token needs read and write access to the repository's issues.",
    404: "GitHub has no such repository or issue, or your token cannot see it.",
    410: "That issue has been deleted, or the repository has issues turned off.",
    422: "GitHub did not accept that.",
}


def call(http: Http, method: str, path: str, **parts: Any) -> Reply:
    """Return GitHub's response, or raise if it proves that nothing was done."""
    reply = http.request(method, path, headers=HEADERS, **parts)
    if reply.status in (403, 429) and (seconds := _seconds_to_wait(reply)) is not None:
        raise TryLater("GitHub is over its limit just now.", seconds=seconds)
    if reply.status in REFUSALS:
        raise Refused(REFUSALS[reply.status])
    return reply


def each(http: Http, path: str, **params: Any) -> Iterator[dict[str, Any]]:
    """Yield the items of a list, page by page."""
    query: dict[str, Any] | None = {"per_page": 100, **params}
    for _ in range(MOST_PAGES):
        reply = call(http, "GET", path, params=query)
        yield from reply.json()
        if not (query := _next_query(reply)):
            return


def _next_query(reply: Reply) -> dict[str, str] | None:
    link = re.search(r'<([^>]*)>; rel="next"', reply.headers.get("link", ""))
    return dict(parse_qsl(urlsplit(link[1]).query)) if link else None


def _seconds_to_wait(reply: Reply) -> float | None:
    """Return how long a rate limit lasts, or None for a 403 that has another cause."""
    if reply.retry_after is not None:
        return reply.retry_after
    if reply.headers.get("x-ratelimit-remaining") == "0":
        return float(reply.headers["x-ratelimit-reset"]) - time.time()
    return 60 if reply.status == 429 or "rate limit" in reply.text else None
