"""Signed-in browsers. Each holds a secret cookie, of which only the hash is stored.

All of a browser's tabs share that cookie, and it may become somebody else's while a page is open. So a page's requests
also name the person whom it was made for, as `?visitor=ID`.
"""

import datetime
from collections.abc import Sequence
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from flask import abort, current_app, g, render_template, request
from sqlalchemy import Connection, delete, func, insert, select
from werkzeug import Response

from sayso_shared.db.batching import Batcher
from sayso_shared.db.database import Database, load_sql
from sayso_shared.db.tables import browsers
from sayso_shared.people.sign_in import hash_secret
from sayso_shared.people.zones import is_known_zone
from sayso_shared.plugin_host.contracts import Authority
from sayso_shared.records import record

FIND_VISITORS = load_sql(__file__, "find_visitors")

COOKIE = "sayso_browser"
LIFETIME = datetime.timedelta(days=30)
SIGNED_OUT = "You are signed out. Open a new sign-in link to go on."
SOMEBODY_ELSE = "Somebody else has signed in to this browser since this tab was opened. Nothing went from it to them."


@record
class Visitor:
    """The person behind a request, and their web chat."""

    person_id: int
    name: str
    role: str
    revoked: list[str]
    timezone: str
    chat_id: int
    address: str
    unanswered: bool
    """Whether their chat has an input that Sayso has not answered yet."""
    working_messages: list[UUID]
    """The messages that they have approved, and whose results are still to come."""
    working_todos: list[int]
    """The numbers of the todos that those approvals are about to change."""
    has_lists: bool

    @property
    def now(self) -> datetime.datetime:
        return datetime.datetime.now(ZoneInfo(self.timezone))

    @property
    def authority(self) -> Authority:
        return Authority(True, self.role, "web", self.revoked, self.person_id)

    @property
    def may_read_todos(self) -> bool:
        return "todo:read:self" not in self.revoked


class Browsers:
    """Signs browsers in and out, and finds who is signed in. Each method acts on the browser of the current request."""

    def __init__(self, db: Database, *, secure: bool) -> None:
        self._db = db
        self._secure = secure
        self._find = Batcher(self._find_visitors, key=id)  # A read, so a browser's tabs may share a batch.

    def visitor(self) -> Visitor | None:
        """Return who is signed in, or end the request if its page was made for somebody else.

        It is never cached, so that disabling a person takes effect at once.
        """
        cookie = request.cookies.get(COOKIE)
        visitor = self._find(hash_secret(cookie)) if cookie else None
        if visitor and request.args.get("visitor") not in (None, str(visitor.person_id)):
            abort(401, SOMEBODY_ELSE)
        g.visitor = visitor
        return visitor

    def require_visitor(self) -> Visitor:
        """Return who is signed in, or end the request if nobody is."""
        return self.visitor() or abort(401, SIGNED_OUT)

    def admit(self) -> tuple[str, int] | None:
        """Return the page that says how to sign in, or None if somebody is signed in. They are then `g.visitor`."""
        return None if self.visitor() else (render_template("signed_out.html"), 401)

    def sign_in(self, connection: Connection, cookie: str, response: Response) -> None:
        """Give the browser a cookie that `add_browser` has stored, and end the sign-in that it replaces."""
        if request.cookies.get(COOKIE) != cookie:
            self._forget(connection)
        self.set_cookie(response, COOKIE, cookie, LIFETIME)

    def set_cookie(self, response: Response, name: str, value: str, lifetime: datetime.timedelta) -> None:
        # Lax, so that a link from another site opens the chat. No GET changes anything.
        response.set_cookie(name, value, max_age=lifetime, secure=self._secure, httponly=True, samesite="Lax")

    def sign_out(self, connection: Connection, response: Response) -> None:
        self._forget(connection)
        response.delete_cookie(COOKIE, secure=self._secure, httponly=True, samesite="Lax")

    def _find_visitors(self, hashes: Sequence[str]) -> list[Visitor | None]:
        found = {row.pop("hash"): row for row in self._db.run(FIND_VISITORS, hashes=list(hashes))}
        for row in found.values():
            if not is_known_zone(row["timezone"]):  # They need the chat to set another, which the runtime asks for.
                row["timezone"] = "UTC"
        return [Visitor(**found[each]) if each in found else None for each in hashes]

    def _forget(self, connection: Connection) -> None:
        connection.execute(delete(browsers).where(browsers.c.hash == hash_secret(request.cookies.get(COOKIE, ""))))


def add_browser(connection: Connection, cookie: str, person_id: int) -> None:
    """Store the hash of a cookie that signs this person in."""
    row = {"hash": hash_secret(cookie), "person_id": person_id, "expires_at": func.now() + LIFETIME}
    connection.execute(insert(browsers).values(row))


def find_holder(connection: Connection, cookie: str) -> int | None:
    """Return the id of the person whom this cookie signs in, if any."""
    is_current = (browsers.c.hash == hash_secret(cookie)) & (browsers.c.expires_at > func.now())
    person_id: int | None = connection.scalar(select(browsers.c.person_id).where(is_current))
    return person_id


def bind_forms(endpoint: str, values: dict[str, Any]) -> None:
    """Make `url_for` name the visitor in every address that a form can be posted to, so that no form can forget to."""
    if g.get("visitor") and any("POST" in (rule.methods or ()) for rule in current_app.url_map.iter_rules(endpoint)):
        values["visitor"] = g.visitor.person_id
