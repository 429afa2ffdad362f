"""One-time codes: a login signs a browser in, and an invite links a Telegram account. Only their hashes are stored."""

import datetime
import hashlib
import hmac
import secrets
from typing import Literal

from sqlalchemy import Connection, func, insert, select, update

from sayso_shared.db.audit import write_audit
from sayso_shared.db.tables import chats, codes, people
from sayso_shared.people.people import LINKED, link_accounts

LOGIN_LIFETIME = datetime.timedelta(minutes=10)
INVITE_LIFETIME = datetime.timedelta(days=1)

CodeKind = Literal["login", "invite"]


def issue_login(connection: Connection, person_id: int, by: int | None = None, code: str | None = None) -> str:
    """Return the code for the link `WEB_ADDRESS/login/CODE`. It is random, unless `code` gives it."""
    return _issue(connection, "login", person_id, LOGIN_LIFETIME, by, code)


def issue_invite(connection: Connection, person_id: int, by: int | None = None, code: str | None = None) -> str:
    """Return the code for the message `/start CODE`. It is random, unless `code` gives it."""
    return _issue(connection, "invite", person_id, INVITE_LIFETIME, by, code)


def find_owner(connection: Connection, kind: CodeKind, code: str) -> int | None:
    """Return the id of the person whom the code would let in, or None if it no longer works.

    The code is locked, and not used up. Of two who race for it, the second waits and then sees what the first has done.
    """
    now = func.statement_timestamp()  # The transaction may have begun before the one that made the code.
    person_id: int | None = connection.scalar(
        select(codes.c.person_id)
        .join_from(codes, people)
        .where(codes.c.hash == hash_secret(code), codes.c.kind == kind, codes.c.used_at.is_(None), people.c.active)
        # A code that is dated in the future was made by a wrong clock, and would stay good for too long.
        .where(codes.c.created_at <= now, codes.c.expires_at > now)
        .with_for_update(of=codes)
    )
    return person_id


def redeem_login(connection: Connection, code: str) -> int | None:
    """Use the code up and return its person's id, or None if it signs nobody in."""
    if (person_id := find_owner(connection, "login", code)) is None:
        return None
    _use_up(connection, code)
    connection.execute(update(people).where(people.c.id == person_id).values(signed_in_at=func.now()))
    write_audit(connection, "person.signed_in", person_id)
    return person_id


def redeem_invite(connection: Connection, code: str, telegram_id: int) -> bool:
    """Link this account to the invited person, and return whether that has used the code up.

    The code stays good if the account is somebody else's, or if the person already has another one.
    """
    if (person_id := find_owner(connection, "invite", code)) is None:
        return False
    link_accounts(connection, [(person_id, telegram_id)])
    if connection.scalar(select(chats.c.person_id).where(LINKED, chats.c.address == str(telegram_id))) != person_id:
        return False
    _use_up(connection, code)
    return True


def hash_secret(secret: str) -> str:
    """Return the hash that is stored in place of a code, a cookie or an agent's token."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def derive(secret: str, purpose: str) -> str:
    """Return a code that is the same for the same arguments, and that nobody can guess without the secret."""
    return hmac.digest(secret.encode(errors="replace"), purpose.encode(errors="replace"), "sha256")[:16].hex()


def _issue(
    connection: Connection,
    kind: CodeKind,
    person_id: int,
    lifetime: datetime.timedelta,
    by: int | None,
    code: str | None,
) -> str:
    # Letters and digits only, so that no chat app or terminal takes the end of a link for punctuation.
    code = code or secrets.token_hex(16)
    row = {"hash": hash_secret(code), "kind": kind, "person_id": person_id, "expires_at": func.now() + lifetime}
    connection.execute(insert(codes).values(row))
    write_audit(connection, f"{kind}.issued", person_id, by=by)
    return code


def _use_up(connection: Connection, code: str) -> None:
    connection.execute(update(codes).where(codes.c.hash == hash_secret(code)).values(used_at=func.now()))
