"""Signing in with a one-time link, and signing out.

The response that carries a browser's cookie may be lost, as when a second tap cancels the first. So the link's page
first gives the browser a random ticket, and the cookie is derived from the ticket and the link. That browser can then
ask for the same cookie again, while for every other one the link is used up.
"""

import secrets

from flask import Blueprint, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from sayso_shared.db.database import Database
from sayso_shared.db.tables import people
from sayso_shared.people.sign_in import LOGIN_LIFETIME, derive, find_owner, redeem_login
from sayso_shared.plugin_host.checks import NAME
from sayso_web.browsers import Browsers, Visitor, add_browser, find_holder
from sayso_web.listener import Listener

TICKET = "sayso_ticket"


def sign_in_pages(db: Database, browsers: Browsers, listener: Listener) -> Blueprint:
    pages = Blueprint("sign_in", __name__)

    @pages.get("/login/<code>")
    def open_link(code: str) -> ResponseReturnValue:
        """Say whose link this is, and wait for a tap. Link previews and scanners fetch it too."""
        visitor, ticket = browsers.visitor(), _read_ticket()
        with db.begin() as connection:
            person_id = find_owner(connection, "login", code)
            if not (person_id or visitor):
                person_id = find_holder(connection, derive(ticket, code))
            owner = connection.execute(select(people.c.id, people.c.name).where(people.c.id == person_id)).first()
        if not owner:
            return _dead_link(visitor)
        page = render_template("signing_in.html", owner=owner, signed_in=visitor, plugin=_read_plugin())
        response = make_response(page)
        browsers.set_cookie(response, TICKET, ticket, LOGIN_LIFETIME)
        return response

    @pages.post("/login/<code>")
    def use_link(code: str) -> ResponseReturnValue:
        visitor, cookie = browsers.visitor(), derive(_read_ticket(), code)
        plugin = _read_plugin()
        response = redirect(url_for("accounts.form", id=plugin) if plugin else url_for("chat.page"), 303)
        with db.begin() as connection:
            if person_id := redeem_login(connection, code):
                add_browser(connection, cookie, person_id)
            elif not (person_id := find_holder(connection, cookie)):
                return _dead_link(visitor)
            browsers.sign_in(connection, cookie, response)
        if visitor and visitor.person_id != person_id:
            listener.announce(visitor.chat_id)  # The tabs of whoever was signed in leave.
        return response

    @pages.post("/logout")
    def sign_out() -> ResponseReturnValue:
        visitor = browsers.visitor()
        response = redirect(url_for("chat.page"), 303)
        with db.begin() as connection:
            browsers.sign_out(connection, response)
        if visitor:
            listener.announce(visitor.chat_id)  # This browser's other tabs leave too.
        return response

    return pages


def _read_ticket() -> str:
    """Return the browser's ticket, or a new one if it has none."""
    return request.cookies.get(TICKET) or secrets.token_urlsafe(32)


def _read_plugin() -> str:
    """Return the id of the plugin to whose account page the link leads, or "" if it leads to the chat."""
    id = request.args.get("account", "")
    return id if NAME.fullmatch(id) else ""


def _dead_link(visitor: Visitor | None) -> ResponseReturnValue:
    return render_template("signed_out.html", dead_link=True, signed_in=visitor), 410
