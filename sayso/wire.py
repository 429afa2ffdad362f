"""Method calls across a pipe, typed by their annotations. The host calls `Calls`, and the child calls host services.

Each message is one line of JSON. The first is the child's echo of the protocol version that the host chose.
While one side waits for its result, it serves the other's calls.
"""

import inspect
import json
import traceback
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from sayso import errors

PROTOCOL = 1
LONGEST_LINE = 4 * 1024 * 1024
KNOWN_ERRORS: dict[str, type[Exception]] = {
    name: getattr(errors, name)
    for name in ("Refused", "TryLater", "Unreachable", "NoReply", "ReplyTooLarge", "NotGranted", "InvalidInput")
}


class Broken(Exception):
    """Raised when the other side has gone, or does not keep to the protocol."""


class Failed(Exception):
    """Raised when the other side raised something unexpected. It names that error's type and place, never its text."""


class Wire:
    """One end of the pipe between the host and a plugin's process."""

    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO, code: Path | None = None) -> None:
        """Wrap two streams. An error is reported with the last line that it passed in the folder `code`."""
        self._incoming, self._outgoing, self._code = incoming, outgoing, code
        # A child, which alone is given `code`, reads lines of any length. The host has limited what it sends already.
        self._longest_line = -1 if code else LONGEST_LINE

    def call(
        self, name: str, method: Callable[..., Any], arguments: Mapping[str, Any], serve: Callable[[Any], Any]
    ) -> Any:
        """Call a method of `name` on the other side, and return its result.

        `method` gives the types, and `serve` handles any request that comes meanwhile.
        """
        self.write(
            {"to": name, "method": method.__name__, "arguments": to_jsonable_python(arguments, bytes_mode="base64")}
        )
        while "to" in (message := self.read()):
            self.answer(message, serve)
        if "error" in message:
            raise _read_error(message)
        try:
            return load(method, "return", message.get("result"))
        except ValidationError:
            raise Failed("a result of the wrong type") from None

    def answer(self, request: Any, serve: Callable[[Any], Any]) -> None:
        """Serve one request of the other side, and send back its result or its error."""
        try:
            reply = {"result": to_jsonable_python(serve(request), bytes_mode="base64")}
        except Broken:
            raise
        except Exception as error:
            name = next((kind.__name__ for kind in type(error).__mro__ if kind in KNOWN_ERRORS.values()), None)
            reply = {"error": name, "reason": str(error)} if name else {"error": self._describe(error)}
            if isinstance(error, errors.TryLater):
                reply["seconds"] = error.seconds
        self.write(reply)

    def read(self) -> dict[str, Any]:
        """Return the next message, or raise Broken."""
        try:
            message = json.loads(self._incoming.readline(self._longest_line))
        except TimeoutError:  # The caller's deadline, which is also an OSError.
            raise
        except (OSError, ValueError, RecursionError):
            raise Broken from None
        if not isinstance(message, dict):
            raise Broken
        return message

    def _describe(self, error: Exception) -> str:
        place = ""
        for frame, line in traceback.walk_tb(error.__traceback__):
            if self._code and (path := Path(frame.f_code.co_filename)).is_relative_to(self._code):
                place = f" at {path.relative_to(self._code)}:{line}"
        return (str(error) if isinstance(error, Failed) else type(error).__name__) + place

    def write(self, message: Mapping[str, Any]) -> None:
        """Send one message, or raise Broken."""
        try:
            self._outgoing.write(json.dumps(message).encode() + b"\n")
            self._outgoing.flush()
        except TimeoutError:
            raise
        except OSError:
            raise Broken from None


def _read_error(message: Mapping[str, Any]) -> Exception:
    """Return the error that the other side has sent."""
    if not (kind := KNOWN_ERRORS.get(str(message["error"]))):
        return Failed(str(message["error"])[:200])
    reason, seconds = str(message.get("reason", ""))[:500], message.get("seconds")
    if issubclass(kind, errors.TryLater) and isinstance(seconds, int | float):
        return kind(reason, seconds=seconds)
    return kind(reason)


def arguments_of(method: Callable[..., Any], *values: Any, **named: Any) -> dict[str, Any]:
    """Return the arguments of a call to this method by name, without `self`."""
    signature = inspect.signature(method)
    arguments = dict(list(signature.bind(None, *values, **named).arguments.items())[1:])
    for name, value in arguments.items():
        # Bytes cross as base64, so a text in their place would be decoded into something else.
        if signature.parameters[name].annotation is bytes and not isinstance(value, bytes):
            raise TypeError(f"{method.__name__}() takes bytes as its {name}, so encode() a text.")
    return arguments


def load_arguments(method: Callable[..., Any], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return plain arguments as the types that the method's annotations name."""
    return {name: load(method, name, value) for name, value in arguments.items()}


def load(method: Callable[..., Any], name: str, value: Any) -> Any:
    """Return plain data as the type of the method's parameter `name`, or of its result if that is "return"."""
    return _adapter(method, name).validate_json(json.dumps(value))


@cache
def _adapter(method: Callable[..., Any], name: str) -> TypeAdapter[Any]:
    hint = get_type_hints(method)[name]
    return TypeAdapter(hint, config=ConfigDict(val_json_bytes="base64") if hint is bytes else None)
