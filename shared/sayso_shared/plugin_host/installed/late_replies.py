"""Refuses the results of calls that were still running when their plugin was changed or removed."""

from collections.abc import Callable
from typing import Any

from sayso.errors import TryLater
from sayso_shared.plugin_host.children import LONG_CALLS

REPLACED = "That plugin has just been changed or removed. Please ask again."


class UntilReplaced:
    """A wrapper with the methods of `Calls`, which refuses a result that comes after `replace`.

    The long calls are the exception. They report what has already been done, and to drop that would turn a known
    outcome into an unknown one.
    """

    def __init__(self, inner: Any) -> None:
        self._inner, self._is_replaced = inner, False

    def replace(self) -> None:
        self._is_replaced = True

    def __getattr__(self, name: str) -> Callable[..., Any]:
        def call(*values: Any) -> Any:
            result = getattr(self._inner, name)(*values)
            method = values[1] if name == "other" else name
            if self._is_replaced and method not in LONG_CALLS:
                raise TryLater(REPLACED)
            return result

        return call
