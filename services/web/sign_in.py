"""Signing in with a one-time link, and signing out."""

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from services.web.browsers import Browsers
from services.web.listener import Listener
from shared.database import Database
from shared.sign_in import redeem_login


def sign_in_pages(db: Database, browsers: Browsers, listener: Listener) -> Blueprint:
    pages = Blueprint("sign_in", __name__)

    @pages.get("/login/<code>")
    def open_link(code: str) -> str:
        """Link previews and scanners fetch this too, so it uses nothing up. Its script submits the form.

        Not in a browser that is signed in, or any page could move its person into somebody else's chat unnoticed.
        """
        return render_template("signing_in.html", signed_in=browsers.visitor())

    @pages.post("/login/<code>")
    def use_link(code: str) -> ResponseReturnValue:
        to_chat = redirect(url_for("chat.page"), 303)
        with db.begin() as connection:
            if (person_id := redeem_login(connection, code)) is not None:
                browsers.sign_in(connection, person_id, to_chat)
                return to_chat
        return to_chat if browsers.visitor() else (render_template("signed_out.html", dead_link=True), 410)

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
