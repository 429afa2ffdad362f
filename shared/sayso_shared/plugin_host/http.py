"""The `Http` host service: calls to a plugin's granted addresses, to which the host adds the secret."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from sayso import errors
from sayso.actions import HERE
from sayso.host import Reply
from sayso.http_rules import LARGEST_REPLY, TOO_LARGE, WRITES, build_reply, granted_api, request_headers
from sayso.manifest import ActionManifest, Api, Manifest
from sayso_shared import http

CALL_SECONDS = 17  # Some services give a request fifteen, and an effect may take twenty.

client_for = lru_cache(maxsize=64)(http.HttpClient)


def lacks_address(manifest: Manifest, action: ActionManifest, settings: Mapping[str, Any]) -> bool:
    """Return whether the action acts outside Sayso through `Http` alone, and has no address to send to."""
    asked = action.methods.get("execute", ())
    sends = action.destination != HERE and "Http" in asked and "Programs" not in asked
    return sends and not any(api.address(settings) for api in manifest.apis)


class PluginHttp:
    """The HTTP requests of one call to a plugin. Without `before_write` it can only read."""

    def __init__(
        self,
        apis: list[Api],
        settings: Mapping[str, Any],
        secrets: Callable[[], Mapping[str, Any]],
        before_write: Callable[[], None] | None = None,
    ) -> None:
        self._apis, self._settings = apis, settings
        self._secrets = secrets
        self._before_write = before_write
        self.writes: list[int | None] = []
        """The status of each write that may have left, or None if no reply came."""
        self.retry_after: float | None = None
        """The seconds that the last response asked to wait."""

    def request(
        self,
        method: str,
        url: str,
        *,
        json: Any = None,
        form: dict[str, str] | None = None,
        params: dict[str, Any] | None = None,
        headers: dict[str, str] | None = None,
    ) -> Reply:
        base, api = granted_api(self._apis, self._settings, method, url, may_write=bool(self._before_write))
        secret = str(self._secrets().get(api.secret, "")) if api.secret else ""
        headers = request_headers(api, secret, headers)
        if method in WRITES and self._before_write:
            self._before_write()
            self.writes.append(None)
        try:
            parts = {"headers": headers, "json": json, "data": form, "params": params}
            response = client_for(base).request(
                method, url.removeprefix(base), timeout=CALL_SECONDS, limit=LARGEST_REPLY, **parts
            )
        except http.NotSent:
            if method in WRITES:
                self.writes.pop()
            raise errors.Unreachable("The service could not be reached.") from None
        except http.TooLarge:
            raise errors.ReplyTooLarge(TOO_LARGE) from None
        except http.NoResponse:
            raise errors.NoReply from None
        if method in WRITES:
            self.writes[-1] = response.status_code
        reply = build_reply(api, secret, response.status_code, response.text, response.headers)
        self.retry_after = reply.retry_after
        return reply
