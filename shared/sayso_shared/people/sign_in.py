"""One-time codes: a login signs a browser in, and an invite links a Telegram account. Only their hashes are stored."""

import datetime
import hashlib
import hmac
import secrets
from typing import Literal

from sqlalchemy import Connection, Row, func, insert, select, update

from sayso_shared.db.tables import chats, codes, people
from sayso_shared.people.people import LINKED, link_accounts, record

LOGIN_LIFETIME = datetime.timedelta(minutes=10)
INVITE_LIFETIME = datetime.timedelta(days=1)

Kind = Literal["login", "invite"]
Redemption = Literal[
    "linked",  # This account is now, or already was, the invited person's.
    "taken",  # This account is somebody else's, or the person has another one. The code is not used up.
    "invalid",  # The code is unknown, used or expired, or its person is disabled.
]


def issue_login(connection: Connection, person_id: int, by: int | None = None, code: str | None = None) -> str:
    """Return the code for the link `WEB_ADDRESS/login/CODE`. It is random, unless `code` gives it."""
    return _issue(connection, "login", person_id, LOGIN_LIFETIME, by, code)


def issue_invite(connection: Connection, person_id: int, by: int | None = None, code: str | None = None) -> str:
    """Return the code for the message `/start CODE`. It is random, unless `code` gives it."""
    return _issue(connection, "invite", person_id, INVITE_LIFETIME, by, code)


def find_owner(connection: Connection, kind: Kind, code: str) -> int | None:
    """Return the id of the person whom the code would let in, or None if it no longer works. Nothing is used up."""
    found = _lock(connection, kind, code)
    return found.person_id if found and found.is_open else None


def redeem_login(connection: Connection, code: str) -> int | None:
    """Use the code up and return its person's id, or None if it signs nobody in."""
    if (person_id := find_owner(connection, "login", code)) is None:
        return None
    _use_up(connection, code)
    connection.execute(update(people).where(people.c.id == person_id).values(signed_in_at=func.now()))
    record(connection, "person.signed_in", [person_id])
    return person_id


def redeem_invite(connection: Connection, code: str, telegram_id: int) -> Redemption:
    """Link this account to the invited person. Telegram may deliver the same message again, which changes nothing."""
    found = _lock(connection, "invite", code)
    if not found:
        return "invalid"
    if found.is_open:
        link_accounts(connection, [(found.person_id, telegram_id)])
    holder = connection.scalar(select(chats.c.person_id).where(LINKED, chats.c.address == str(telegram_id)))
    if holder != found.person_id:
        return "taken" if found.is_open else "invalid"
    if found.is_open:
        _use_up(connection, code)
    return "linked"


def hash_of(secret: str) -> str:
    """Return the hash that is stored in place of a code or a cookie."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def derive(secret: str, purpose: str) -> str:
    """Return a code that is the same for the same arguments, and that nobody can guess without the secret."""
    return hmac.digest(secret.encode(errors="replace"), purpose.encode(errors="replace"), "sha256")[:16].hex()


def _issue(
    connection: Connection, kind: Kind, person_id: int, lifetime: datetime.timedelta, by: int | None, code: str | None
) -> str:
    # Letters and digits only, so that no chat app or terminal takes the end of a link for punctuation.
    code = code or secrets.token_hex(16)
    row = {"hash": hash_of(code), "kind": kind, "person_id": person_id, "expires_at": func.now() + lifetime}
    connection.execute(insert(codes).values(row))
    record(connection, f"{kind}.issued", [person_id], by=by)
    return code


def _lock(connection: Connection, kind: Kind, code: str) -> Row[int, bool] | None:
    """Lock a code's row, and return its person's id and whether it still works.

    Of two who race for a code, the second waits here and then sees what the first has done.
    """
    now = func.statement_timestamp()  # The transaction may have begun before the one that made the code.
    # A code that is dated in the future was made by a wrong clock, and would stay good for too long.
    is_open = codes.c.used_at.is_(None) & (codes.c.created_at <= now) & (codes.c.expires_at > now)
    return connection.execute(
        select(codes.c.person_id, is_open.label("is_open"))
        .join_from(codes, people)
        .where(codes.c.hash == hash_of(code), codes.c.kind == kind, people.c.active)
        .with_for_update(of=codes)
    ).first()


def _use_up(connection: Connection, code: str) -> None:
    connection.execute(update(codes).where(codes.c.hash == hash_of(code)).values(used_at=func.now()))
