"""The check that a value could cross the pipe to or from an installed plugin, as JSON.

One that could not fails here, in the author's test.
"""

import json
from collections.abc import Callable
from typing import Any, TypeVar

from pydantic_core import to_jsonable_python

from sayso.host import SERVICES
from sayso.wire import LONGEST_LINE, arguments_of, load

T = TypeVar("T")


class CopyingService:
    """A wrapper that passes on a host service's arguments as Sayso would get them."""

    def __init__(self, name: str, inner: object) -> None:
        self._name, self._inner = name, inner

    def __getattr__(self, name: str) -> Callable[..., Any]:
        method = getattr(SERVICES[self._name], name)

        def call(*values: Any, **named: Any) -> Any:
            arguments = {
                parameter: _crossed(method, parameter, value, f"{self._name}.{name}() cannot take that {parameter}")
                for parameter, value in arguments_of(method, *values, **named).items()
            }
            return getattr(self._inner, name)(**arguments)

        return call


def checked(method: Callable[..., Any], result: T) -> T:
    """Return the result of this method of `Calls`, or fail the test if Sayso could not read it."""
    _crossed(method, "return", result, "Sayso cannot read what the plugin returned")
    return result


def _crossed(method: Callable[..., Any], name: str, value: Any, complaint: str) -> Any:
    try:
        plain = to_jsonable_python(value, bytes_mode="base64")
        assert len(json.dumps(plain)) < LONGEST_LINE, f"{complaint}: it is over {LONGEST_LINE // 2**20} MB as JSON."
        return load(method, name, plain)
    except ValueError as error:
        raise AssertionError(f"{complaint}: {error}") from None
