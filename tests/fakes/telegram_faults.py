"""Ways for a Telegram call to go wrong, for `FakeTelegram.fail`."""

from collections.abc import Callable
from dataclasses import dataclass

from tests.fakes.server import Answer, Gate, HangUp, Incoming, answer
from tests.fakes.telegram_text import Refusal


@dataclass(frozen=True)
class Fault:
    instead: Callable[[Incoming], Answer] | None = None
    """Replaces the answer."""
    takes_effect: bool = False
    gate: Gate | None = None


def refuse(status, description, **parameters):
    body = Refusal(description, status, **parameters).body
    return Fault(lambda _: answer(status, body))


def throttle(retry_after):
    return refuse(429, f"Too Many Requests: retry after {retry_after}", retry_after=retry_after)


def hold(gate):
    """The call waits at the gate, and is carried out once that is released."""
    return Fault(takes_effect=True, gate=gate)


def _hang_up(_):
    raise HangUp


SERVER_ERROR = refuse(500, "Internal Server Error")
HTML_PAGE = Fault(lambda _: answer(502, b"<html><h1>502 Bad Gateway</h1></html>"))
TAKE_THEN_504 = Fault(lambda _: answer(504, b"<html><h1>504 Gateway Time-out</h1></html>"), takes_effect=True)
HANG_UP = Fault(_hang_up)
TAKE_THEN_HANG = Fault(Incoming.hang, takes_effect=True)
TAKE_THEN_DROP = Fault(_hang_up, takes_effect=True)


@dataclass
class Injection:
    """A fault in force. As a context manager, it is cleared on the way out."""

    methods: tuple[str, ...]
    fault: Fault
    chat: int | None
    times: int | None
    hits: int = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.clear()

    def clear(self):
        self.times = 0
        if self.fault.gate:
            self.fault.gate.release()

    def applies_to(self, call):
        is_spent = self.times is not None and self.hits >= self.times
        return not is_spent and call.method in self.methods and self.chat in (None, call.chat_id)
