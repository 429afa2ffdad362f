"""The stand-in for the host services that have nothing to do with todos."""

import json
from collections.abc import Callable
from typing import Any, Literal, TypeVar

from sayso.errors import NoReply, NotGranted, ReplyTooLarge, Unreachable
from sayso.host import Ran, Reply
from sayso.http_rules import LARGEST_REPLY, TOO_LARGE, WRITES, build_reply, granted_api, request_headers
from sayso.testing.world import Request, World

Interrupt = Literal["before", "after"]
"""Where a try is cut off: before or after its effect."""
Result = TypeVar("Result", Reply, Ran)


def reply(body: Any = None, status: int = 200, headers: dict[str, str] | None = None) -> Reply:
    """Return a response with this body as JSON, for an `http` function to give back."""
    return Reply(status, json.dumps(body), headers or {})


class OutsideServices:
    """The `Http`, `Programs`, `Attachments` and `Log` of one call into the plugin."""

    def __init__(self, world: World, may_write: bool = False, interrupt: Interrupt | None = None) -> None:
        self._world, self._may_write, self._interrupt = world, may_write, interrupt
        self.effects: list[int | None] = []
        """The status of each write so far, or None for one that got no response."""
        self.retry_after: float | None = None
        """The seconds that the last response asked to wait."""

    def request(
        self, method: str, url: str, *, json: Any = None, form: Any = None, params: Any = None, headers: Any = None
    ) -> Reply:
        world = self._world
        base, api = granted_api(world.plugin.manifest.apis, world.settings, method, url, may_write=self._may_write)
        secret = (world.settings | world.account)[api.secret] if api.secret else ""
        headers = request_headers(api, secret, headers)
        request = Request(method, base + url.removeprefix(base), headers, json, form, params)

        def send() -> Reply:
            assert world.http, "Pass http= to Host, to play the service."
            world.requests.append(request)
            response = world.http(request)
            if len(response.text.encode()) > LARGEST_REPLY:
                raise ReplyTooLarge(TOO_LARGE)
            return response

        response = self._write(send) if method in WRITES else send()
        response = build_reply(api, secret, response.status, response.text, response.headers)
        self.retry_after = response.retry_after
        return response

    def run(self, argv: list[str], input: str = "") -> Ran:
        if not (self._may_write and argv and argv[0] in self._world.plugin.manifest.programs):
            raise NotGranted("That program is not granted here.")
        programs = self._world.programs
        assert programs, "Pass programs= to Host, to play the program."
        return self._write(lambda: programs(argv, input))

    def read(self, name: str) -> bytes:
        files = {**self._world.own_attachments, **self._world.attachments}
        if name not in files:
            raise NotGranted("There is no such attachment.")
        return files[name]

    def info(self, event: str, details: dict[str, Any] | None = None) -> None:
        self._world.logged.append((event, details or {}))

    def _write(self, send: Callable[[], Result]) -> Result:
        interrupt, self._interrupt = self._interrupt, None
        self.effects.append(None)
        if interrupt == "before":
            raise NoReply
        try:
            result = send()
        except Unreachable:
            self.effects.pop()
            raise
        if interrupt == "after":
            raise NoReply
        self.effects[-1] = result.status
        return result
