"""An httpx client that keeps no cookies, follows no redirects and logs no addresses."""

import functools
import logging
from collections.abc import Mapping
from typing import Any

import httpx

from sayso_shared.http.errors import NoResponse, NotSent
from sayso_shared.http.transport import Transport

MEGABYTE = 1024 * 1024

# httpx logs every address at INFO, and Telegram's hold the bot token.
logging.getLogger("httpx").setLevel(logging.WARNING)


class HttpClient:
    """A client for one base URL. Keep it for the life of the process, and make it after any fork."""

    def __init__(self, base_url: str, headers: Mapping[str, str] | None = None) -> None:
        self._url = functools.lru_cache(maxsize=64)(lambda path: httpx.URL(base_url + path))
        self._headers = httpx.Headers({"User-Agent": "sayso", "Accept-Encoding": "identity"})
        self._headers.update(headers)
        origin = httpx.URL(base_url)
        self._head = [(b"Host", origin.netloc), *self._headers.raw]
        self._transport = Transport(origin)
        # With no `auth`, httpx would put a login from the address in the place of our Authorization header.
        self._client = _CookielessClient(transport=self._transport, auth=httpx.Auth(), trust_env=False)

    def request(self, method: str, path: str, *, timeout: float, limit: int = MEGABYTE, **parts: Any) -> httpx.Response:
        """Return the whole response, of any status, within `timeout` seconds and `limit` bytes, or raise HttpError.

        `parts` are those of `httpx.Request`: `headers`, `params`, `content`, `json`, `data` and `files`.
        """
        try:
            request = self._build(method, self._url(path), {"seconds": timeout, "limit": limit}, parts)
        except (httpx.InvalidURL, UnicodeError):
            raise NotSent("malformed request") from None
        try:
            return self._client.send(request)
        except (httpx.RemoteProtocolError, httpx.InvalidURL, ValueError):  # httpx reads even a redirect it ignores.
            raise NoResponse("malformed redirect") from None

    def reconnect(self) -> None:
        """Give up every open connection, so that the next request opens a fresh one. Calls in flight finish."""
        self._transport.close()

    def _build(self, method: str, url: httpx.URL, bounds: dict[str, float], parts: dict[str, Any]) -> httpx.Request:
        if len(parts) == 1 and isinstance(body := parts.get("content"), bytes):
            # Every call of a journey is such a one, and httpx is slow to work out these two headers.
            head = [*self._head, (b"Content-Length", b"%d" % len(body))]
            return httpx.Request(method, url, headers=head, stream=httpx.ByteStream(body), extensions=bounds)
        headers = self._headers.copy()
        headers.update(parts.pop("headers", None))
        return httpx.Request(method, url, headers=headers, extensions=bounds, **parts)


class _NoCookies(httpx.Cookies):
    def extract_cookies(self, response: httpx.Response) -> None:
        """Keep no cookies, since one client serves many people."""


class _CookielessClient(httpx.Client):
    # A jar that refuses cookies would do, but httpx would first parse each address again for it.
    cookies: Any = _NoCookies()
