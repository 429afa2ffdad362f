"""Signed-in browsers. Each holds a random cookie, of which only the hash is stored."""

import datetime
import hashlib
import secrets
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from flask import abort, request
from sqlalchemy import Connection, delete, func, insert
from werkzeug import Response

from shared.database import Database, load_sql
from shared.registry import Authority
from shared.tables import browsers

FIND_VISITOR = load_sql(__file__, "find_visitor")

COOKIE = "sayso_browser"
LIFETIME = datetime.timedelta(days=30)
SIGNED_OUT = "You are signed out. Open a new sign-in link to go on."


@dataclass(frozen=True)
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

    @property
    def now(self) -> datetime.datetime:
        return datetime.datetime.now(ZoneInfo(self.timezone))

    @property
    def authority(self) -> Authority:
        return Authority(True, self.role, "web", self.revoked)

    @property
    def may_read_todos(self) -> bool:
        return "todo:read:self" not in self.revoked


class Browsers:
    """Every method is about the browser that made the current request."""

    def __init__(self, db: Database, *, secure: bool) -> None:
        self._db = db
        self._secure = secure

    def visitor(self) -> Visitor | None:
        """Never cached, so that disabling a person takes effect at once."""
        cookie = request.cookies.get(COOKIE)
        rows = self._db.run(FIND_VISITOR, hash=_hash(cookie)) if cookie else ()
        return Visitor(**rows[0]) if rows else None

    def require_visitor(self) -> Visitor:
        return self.visitor() or abort(401, SIGNED_OUT)

    def sign_in(self, connection: Connection, person_id: int, response: Response) -> None:
        self._forget(connection)
        cookie = secrets.token_urlsafe(32)
        row = {"hash": _hash(cookie), "person_id": person_id, "expires_at": func.now() + LIFETIME}
        connection.execute(insert(browsers).values(row))
        # Lax, so that a link from another site opens the chat. No GET changes anything.
        response.set_cookie(COOKIE, cookie, max_age=LIFETIME, secure=self._secure, httponly=True, samesite="Lax")

    def sign_out(self, connection: Connection, response: Response) -> None:
        self._forget(connection)
        response.delete_cookie(COOKIE, secure=self._secure, httponly=True, samesite="Lax")

    def _forget(self, connection: Connection) -> None:
        connection.execute(delete(browsers).where(browsers.c.hash == _hash(request.cookies.get(COOKIE, ""))))


def _hash(cookie: str) -> str:
    return hashlib.sha256(cookie.encode()).hexdigest()
