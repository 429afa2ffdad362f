"""The way from a browser into its person's chat."""

import dataclasses

from flask import abort

from sayso_shared.chat.inputs import Body
from sayso_shared.chat.intake import TOASTS, TOO_FAST, Intake
from sayso_shared.db.database import Database
from sayso_web.browsers import SIGNED_OUT, Visitor
from sayso_web.chat.transcript import latest_inputs
from sayso_web.forms import read_id
from sayso_web.listener import Listener


class Sender:
    """Hands the current request's input or tap to the intake, and wakes the chat's tabs."""

    def __init__(self, db: Database, intake: Intake, listener: Listener) -> None:
        self._db = db
        self._intake = intake
        self._listener = listener

    def send(self, visitor: Visitor, body: Body) -> None:
        """Store an input in the visitor's chat, or end the request with the reason why it was not taken."""
        verdict = self._intake.accept(read_key(visitor), visitor.address, body, visitor.now)
        if verdict == "stranger":
            abort(401, SIGNED_OUT)
        # A skipped input uses up its key too, and the response that said so may never have arrived.
        was_skipped = verdict == "repeated" and dataclasses.asdict(body) not in latest_inputs(self._db, visitor)
        if verdict == "limited" or was_skipped:
            abort(429, TOO_FAST)
        self._listener.announce(visitor.chat_id)

    def tap(self, visitor: Visitor, key: str, data: str) -> dict[str, str]:
        """Tap the button that has this data, and return the response."""
        verdict = self._intake.tap(key, visitor.address, data)
        self._listener.announce_tap(visitor.chat_id, verdict)
        return {"verdict": verdict, "toast": TOASTS[verdict]}


def read_key(visitor: Visitor) -> str:
    """Return the key under which this request counts once. The browser makes its id, and repeats it on a retry."""
    return f"web:{visitor.person_id}:{read_id('id') or abort(400, 'The request needs an id.')}"
