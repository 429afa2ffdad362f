"""Reads a request's headers for gevent's server. Its own way, the email package, costs as much as an update does."""

import re
from io import BufferedReader

MOST_HEADERS = 100
LONGEST_LINE = 64 * 1024
HEADER = re.compile(r"([!#$%&'*+.^_`|~0-9A-Za-z-]++):([^\r\n\0]*+)\r?\n")


class RequestHead:
    """A request's headers, under the names by which gevent asks for them. Raises ValueError for malformed ones."""

    status = ""
    """Where gevent looks for a fault in the headers. This class raises instead, so it stays empty."""

    def __init__(self, stream: BufferedReader, *_unused: object) -> None:
        self.headers: list[str] = []
        """The lines as they came."""
        self._values: dict[str, str] = {}
        while (line := stream.readline(LONGEST_LINE).decode("latin-1")) not in ("\r\n", "\n"):
            if len(self.headers) == MOST_HEADERS or not (header := HEADER.fullmatch(line)):
                raise ValueError("malformed headers")
            self.headers.append(line)
            name, value = header[1].lower(), header[2].strip(" \t")
            # Repeats are joined, so a request with two lengths has no valid one, and is refused.
            self._values[name] = f"{self._values[name]},{value}" if name in self._values else value
        self.typeheader = self._values.get("content-type")

    def get(self, name: str, default: str | None = None) -> str | None:
        return self._values.get(name.lower(), default)

    getheader = get

    def __delitem__(self, name: str) -> None:
        del self._values[name]
