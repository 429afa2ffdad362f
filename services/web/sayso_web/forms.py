"""What forms have in common: their fields, and an id that makes a repeat count once."""

import dataclasses
import re
import secrets

from flask import abort, g, request
from markupsafe import Markup
from sqlalchemy import Connection
from sqlalchemy.dialects.postgresql import insert

from sayso_shared.db.tables import seen
from sayso_shared.people.sign_in import derive, hash_secret
from sayso_web.browsers import COOKIE


@dataclasses.dataclass(frozen=True)
class Posting:
    """One posting of a form whose work must be done only once, however often the browser repeats it."""

    token: str
    """A secret of 32 hexadecimal digits, for naming what the form creates. Repeats with the same cookie share it."""
    is_first: bool


def new_form_id() -> str:
    return secrets.token_hex(16)


def form_id_field() -> Markup:
    """Return the hidden field by which `note_posting` knows a repeat of this drawing of a form."""
    return Markup('<input type="hidden" name="id" value="{}">').format(new_form_id())


def note_posting(connection: Connection) -> Posting:
    """Record the current request, in the transaction that does its work. A repeat waits here for that one's end.

    A repeat has the same person, address and fields. A form that has no `id` among them is new each time.
    """
    id = read_id("id") or new_form_id()
    form = derive(id, repr((g.visitor.person_id, request.path, sorted(request.form.items()))))
    noting = insert(seen).values(key=f"form:{hash_secret(form)}").on_conflict_do_nothing()
    token = derive(request.cookies[COOKIE], form)
    return Posting(token, is_first=connection.scalar(noting.returning(seen.c.key)) is not None)


def read_id(field: str) -> str | None:
    """Return the id in a field of the form, or None if it is empty. A malformed one ends the request."""
    id = request.form.get(field, "")
    if not re.fullmatch("[0-9A-Za-z-]{0,64}", id):
        abort(400, f"The request's {field} must be at most 64 letters, digits or hyphens.")
    return id or None


def read_yes_or_no(field: str) -> bool:
    if request.form.get(field) not in ("yes", "no"):
        abort(400, f"The request's {field} must be yes or no.")
    return request.form[field] == "yes"
