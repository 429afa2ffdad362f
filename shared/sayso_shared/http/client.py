"""An HTTP client that keeps no cookies, follows no redirects and logs no addresses."""

import functools
import re
from collections.abc import Mapping
from typing import Any

import httpx

from sayso_shared.http.errors import NotSent
from sayso_shared.http.response import Response
from sayso_shared.http.transport import Transport

MEGABYTE = 1024 * 1024

_LINE_BREAK = re.compile(rb"[\r\n\0]")


class HttpClient:
    """A client for one base URL. Keep it for the life of the process, and make it after any fork."""

    def __init__(self, base_url: str, headers: Mapping[str, str] | None = None) -> None:
        self._base_url = base_url
        self._headers = httpx.Headers({"User-Agent": "sayso", "Accept-Encoding": "identity"})
        self._headers.update(headers)
        self._transport = Transport(httpx.URL(base_url))
        self._usual_head = functools.lru_cache(maxsize=64)(self._head_without_length)

    def request(self, method: str, path: str, *, timeout: float, limit: int = MEGABYTE, **parts: Any) -> Response:
        """Return the whole response, of any status, within `timeout` seconds and `limit` bytes, or raise HttpError.

        `parts` are those of `httpx.Request`: `headers`, `params`, `content`, `json`, `data` and `files`.
        """
        try:
            message = self._write(method, path, parts)
        except (httpx.InvalidURL, UnicodeError):
            raise NotSent("malformed request") from None
        # An `httpx.Client` would add only what is unwanted here: cookies, redirects, and a log line with the address.
        return self._transport.exchange(method, message, timeout, limit)

    def reconnect(self) -> None:
        """Give up every open connection, so that the next request opens a fresh one. Calls in flight finish."""
        self._transport.close()

    def _write(self, method: str, path: str, parts: dict[str, Any]) -> bytes:
        """Return the whole request as bytes."""
        if len(parts) == 1 and isinstance(body := parts.get("content"), bytes):
            # The journey's requests all take this quick way, since each differs from the last only in its body.
            return b"%bContent-Length: %d\r\n\r\n%b" % (self._usual_head(method, path), len(body), body)
        headers = self._headers.copy()
        headers.update(parts.pop("headers", None))
        request = httpx.Request(method, self._base_url + path, headers=headers, **parts)
        return b"%b\r\n%b" % (_head(request), request.read())

    def _head_without_length(self, method: str, path: str) -> bytes:
        request = httpx.Request(method, self._base_url + path, headers=self._headers)
        request.headers.pop("Content-Length", None)
        return _head(request)


def _head(request: httpx.Request) -> bytes:
    """Return a request's first line and its headers."""
    lines = [b"%b %b HTTP/1.1" % (request.method.encode(), request.url.raw_path), *map(b": ".join, request.headers.raw)]
    if _LINE_BREAK.search(b"".join(lines)):
        raise NotSent("malformed request")
    return b"\r\n".join([*lines, b""])
