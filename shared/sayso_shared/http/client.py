"""An HTTP client that keeps no cookies, follows no redirects and logs no addresses."""

import functools
from collections.abc import Mapping
from typing import Any

import httpx

from sayso_shared.http.errors import NotSent
from sayso_shared.http.transport import Transport

MEGABYTE = 1024 * 1024


class HttpClient:
    """A client for one base URL. Keep it for the life of the process, and make it after any fork."""

    def __init__(self, base_url: str, headers: Mapping[str, str] | None = None) -> None:
        self._url = functools.lru_cache(maxsize=64)(lambda path: httpx.URL(base_url + path))
        self._headers = httpx.Headers({"User-Agent": "sayso", "Accept-Encoding": "identity"})
        self._headers.update(headers)
        origin = httpx.URL(base_url)
        self._head = httpx.Headers([(b"Host", origin.netloc), *self._headers.raw])
        self._transport = Transport(origin)

    def request(self, method: str, path: str, *, timeout: float, limit: int = MEGABYTE, **parts: Any) -> httpx.Response:
        """Return the whole response, of any status, within `timeout` seconds and `limit` bytes, or raise HttpError.

        `parts` are those of `httpx.Request`: `headers`, `params`, `content`, `json`, `data` and `files`.
        """
        try:
            request = self._build(method, self._url(path), {"seconds": timeout, "limit": limit}, parts)
        except (httpx.InvalidURL, UnicodeError):
            raise NotSent("malformed request") from None
        # An `httpx.Client` would add only what is unwanted here: cookies, redirects, and a log line with the address.
        return self._transport.handle_request(request)

    def reconnect(self) -> None:
        """Give up every open connection, so that the next request opens a fresh one. Calls in flight finish."""
        self._transport.close()

    def _build(self, method: str, url: httpx.URL, bounds: dict[str, float], parts: dict[str, Any]) -> httpx.Request:
        if len(parts) == 1 and isinstance(body := parts.get("content"), bytes):
            # Every call of a journey is such a one, and httpx is slow to work out these two headers.
            request = httpx.Request(method, url, headers=self._head, stream=httpx.ByteStream(body), extensions=bounds)
            request.headers["Content-Length"] = str(len(body))
            return request
        headers = self._headers.copy()
        headers.update(parts.pop("headers", None))
        return httpx.Request(method, url, headers=headers, extensions=bounds, **parts)
