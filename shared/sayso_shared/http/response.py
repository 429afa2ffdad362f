"""A response, and the reading of one from a socket with httptools' parser."""

from dataclasses import dataclass, field
from typing import Any

import gevent.socket
import httpx
from httptools import HttpParserError, HttpParserUpgrade, HttpResponseParser

from sayso_shared.http.errors import NoResponse, TooLarge

HEAD_LIMIT = 64 * 1024
BODILESS_STATUSES = (204, 304)


class BrokenResponse(ValueError):
    """Raised when what came is not one whole response."""


@dataclass(repr=False)
class Response:
    """A whole response. Most callers read only its status and its content, so the rest is worked out when asked for."""

    status_code: int
    content: bytes
    raw_headers: list[tuple[bytes, bytes]]

    @property
    def is_success(self) -> bool:
        return httpx.codes.is_success(self.status_code)

    @property
    def headers(self) -> httpx.Headers:
        return httpx.Headers(self.raw_headers)

    @property
    def text(self) -> str:
        """The content, in the character set that the headers name."""
        return httpx.Response(self.status_code, headers=self.raw_headers, content=self.content).text


def read_response(connection: gevent.socket.socket, method: str, limit: int) -> tuple[Response, bool]:
    """Return the response to a request that was just sent, and whether the connection can carry another.

    Bytes are counted as they arrive, so that endless headers or framing are cut off too.
    """
    parts, received = _Parts(is_bodiless=method == "HEAD"), 0
    parser = parts.parser = HttpResponseParser(parts)
    try:
        while not parts.is_whole and (data := connection.recv(HEAD_LIMIT)):
            parser.feed_data(data)
            received += len(data)
            if received > HEAD_LIMIT + (limit if parts.status else 0):
                raise TooLarge("response over the limit")
    except (HttpParserError, HttpParserUpgrade):
        if not (parts.is_bodiless and parts.is_whole):  # Some servers send a body even where there can be none.
            raise BrokenResponse from None
        parts.keeps_alive = False
    finally:
        parts.parser = None  # The two refer to each other, and would wait for the garbage collector.
    if not (parts.is_whole or parts.ends_with_its_connection()):
        raise BrokenResponse
    if len(content := b"".join(parts.body)) > limit:
        raise TooLarge("response over the limit")
    if any(name == b"content-encoding" and _names_a_coding(value) for name, value in parts.headers):
        raise NoResponse("compressed response")  # We asked for none, and its real size is unknown.
    return Response(parts.status, content, parts.headers), parts.keeps_alive


def _names_a_coding(value: bytes) -> bool:
    return value.lower() not in (b"", b"identity")


@dataclass
class _Parts:
    """What the parser has found so far. It calls the methods that start with `on_`."""

    is_bodiless: bool
    parser: Any = None
    status: int = 0
    """The final status, once its headers have all come."""
    headers: list[tuple[bytes, bytes]] = field(default_factory=list)
    body: list[bytes] = field(default_factory=list)
    is_whole: bool = False
    keeps_alive: bool = False

    def on_message_begin(self) -> None:
        if self.status:
            raise BrokenResponse
        self.headers.clear()  # Those of an interim response.

    def on_header(self, name: bytes, value: bytes) -> None:
        if not self.status:  # Otherwise it is a trailer.
            self.headers.append((name.lower(), value.rstrip(b" \t")))

    def on_headers_complete(self) -> None:
        if (status := self.parser.get_status_code()) >= 200:
            self.is_bodiless |= status in BODILESS_STATUSES
            self.status, self.keeps_alive, self.is_whole = status, self.parser.should_keep_alive(), self.is_bodiless

    def on_body(self, data: bytes) -> None:
        if self.is_bodiless:
            raise BrokenResponse
        self.body.append(data)

    def on_message_complete(self) -> None:
        self.is_whole = bool(self.status)

    def ends_with_its_connection(self) -> bool:
        """Return whether the response states no end of its own."""
        return bool(self.status) and not any(
            name == b"content-length" or (name == b"transfer-encoding" and _names_a_coding(value))
            for name, value in self.headers
        )
