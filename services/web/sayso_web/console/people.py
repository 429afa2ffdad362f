"""The console's pages for finding, adding and renaming people, giving them links, and changing what they may do."""

from flask import Blueprint, abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection, select
from werkzeug import Response

from sayso_shared.admin.token_use import read_token_use
from sayso_shared.db import tables
from sayso_shared.db.database import Database
from sayso_shared.errors import PlainError
from sayso_shared.people import granting, people
from sayso_shared.people.people import StoredPerson
from sayso_shared.people.plugin_users import HOOKS_STAY, find_hooked
from sayso_shared.people.sign_in import CodeKind, find_owner, issue_invite, issue_login
from sayso_shared.settings.groups import CoreSettings
from sayso_shared.text import storable
from sayso_shared.todos.store import has_words
from sayso_web.console.chart import DAYS
from sayso_web.console.paging import LARGEST_ID, PAGE, read_position
from sayso_web.forms import note_posting, read_yes_or_no

PERSON = f"/people/<int(max={LARGEST_ID}):id>"


def people_pages(db: Database, settings: CoreSettings) -> Blueprint:
    pages = Blueprint("people", __name__)

    @pages.get("/people")
    def page(problem: PlainError | None = None) -> str:
        id, name = tables.people.c.id, tables.people.c.name
        search = storable(request.args.get("search", "").strip())
        wanted = select(id).where(id > read_position("after", 0), has_words(name, [search]))
        with db.begin() as connection:
            ids = connection.scalars(wanted.order_by(id).limit(PAGE + 1)).all()
            found = people.list_people(connection, id.in_(ids[:PAGE]))
        listing = {"people": found, "has_more": len(ids) > PAGE, "search": search}
        return render_template("console/people.html", **listing, timezone=settings.timezone, problem=problem)

    @pages.post("/people")
    def add() -> ResponseReturnValue:
        name, role, timezone = (request.form[field].strip() for field in ("name", "role", "timezone"))
        try:
            with db.begin() as connection:
                if note_posting(connection).is_first:
                    id = people.add_person(connection, name, role=role, timezone=timezone, by=g.admin.person_id)
                else:
                    id = people.find_person(connection, name).id
        except PlainError as problem:
            return page(problem), 400
        return _back_to(id, "added")

    @pages.get(PERSON)
    def person(id: int, problem: PlainError | None = None, **issued: str) -> str:
        with db.begin() as connection:
            found = _find(connection, id)
            permissions = granting.read_permissions(connection, found.id)
            notes = dict.fromkeys(find_hooked(connection), HOOKS_STAY)
            tokens = read_token_use(connection, settings.user_tokens_per_day, DAYS, id)
        facts = {"person": found, "permissions": permissions, "notes": notes, "tokens": tokens}
        return render_template("console/person.html", **facts, problem=problem, **issued)

    @pages.post(f"{PERSON}/name")
    def rename(id: int) -> ResponseReturnValue:
        try:
            with db.begin() as connection:
                if note_posting(connection).is_first:  # A repeat must not undo a later rename.
                    people.rename(connection, _find(connection, id).id, request.form["name"], by=g.admin.person_id)
        except PlainError as problem:
            return person(id, problem), 400
        return _back_to(id, "saved")

    # A code is shown in the response itself, since a redirect would leave it in the browser's history.
    @pages.post(f"{PERSON}/invite")
    def invite(id: int) -> str:
        with db.begin() as connection:
            if _find_active(connection, id).telegram_id:
                raise PlainError("They already have a Telegram link; unlink them first.")
            code = _issue_once(connection, "invite", id)
        return person(id, invite=f"/start {code}")

    @pages.post(f"{PERSON}/login")
    def login(id: int) -> str:
        with db.begin() as connection:
            code = _issue_once(connection, "login", _find_active(connection, id).id)
        return person(id, login=f"{settings.web_address}/login/{code}")

    @pages.post(f"{PERSON}/unlink")
    def unlink(id: int) -> Response:
        with db.begin() as connection:
            people.unlink(connection, _find_another(connection, id).id, by=g.admin.person_id)
        return _back_to(id, "unlinked")

    @pages.post(f"{PERSON}/active")
    def set_active(id: int) -> Response:
        with db.begin() as connection:
            _find_another(connection, id)
            people.set_active(connection, id, read_yes_or_no("active"), by=g.admin.person_id)
        return _back_to(id, "saved")

    @pages.post(f"{PERSON}/permissions")
    def set_permission(id: int) -> Response:
        permission, granted = request.form["permission"], read_yes_or_no("granted")
        with db.begin() as connection:
            granting.set_permission(connection, _find(connection, id).id, permission, granted, by=g.admin.person_id)
        return _back_to(id, "saved")

    return pages


def _issue_once(connection: Connection, kind: CodeKind, person_id: int) -> str:
    """Return a new code, or the same one again if the form is repeated."""
    posting = note_posting(connection)
    if posting.is_first:
        issue = issue_login if kind == "login" else issue_invite
        issue(connection, person_id, by=g.admin.person_id, code=posting.token)
    elif not find_owner(connection, kind, posting.token):
        raise PlainError("What this form made is used or has expired; make another on the person's page.")
    return posting.token


def _find(connection: Connection, id: int) -> StoredPerson:
    found = people.list_people(connection, tables.people.c.id == id)
    return found[0] if found else abort(404, "There is no such person.")


def _find_active(connection: Connection, id: int) -> StoredPerson:
    person = _find(connection, id)
    if not person.active:
        raise PlainError(f"{person.name} is disabled; enable them first.")
    return person


def _find_another(connection: Connection, id: int) -> StoredPerson:
    """Return the person, or raise a PlainError if it is the admin who asks."""
    if id == g.admin.person_id:
        raise PlainError("That would lock you out; ask another admin, or use the command line.")
    return _find(connection, id)


def _back_to(id: int, done: str) -> Response:
    return redirect(url_for(".person", id=id, done=done), 303)
