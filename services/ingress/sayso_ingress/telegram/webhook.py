"""The route that Telegram posts updates to."""

import hmac
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

import orjson
from flask import Flask
from werkzeug.exceptions import abort

from sayso_ingress.telegram.calls import BackgroundCalls
from sayso_ingress.telegram.content import Bot
from sayso_ingress.telegram.handling import UpdateHandler
from sayso_ingress.telegram.updates import Update, read_update
from sayso_shared import strict_json
from sayso_shared.logs import log
from sayso_shared.workers.serving import explain_failure, read_body

PATH = "/telegram/webhook"
LARGEST_UPDATE = 1024 * 1024


def add_webhook(app: Flask, secret: str, bot: Bot, handler: UpdateHandler, calls: BackgroundCalls) -> None:
    """Have the app take Telegram's updates, from a caller that has this secret.

    They are taken ahead of Flask's routing and contexts, which would cost more than an update's own handling.
    """
    other_routes = app.wsgi_app

    def receive_update(environ: WSGIEnvironment) -> bytes:
        _require_telegram(environ, secret)
        update = _read_request(environ, bot)
        call = handler.handle(update) if update else None
        if call and call["method"] == "sendMessage":
            calls.send(call)
            call = None
        # Telegram carries out a call that it finds in our response, which saves a request.
        return orjson.dumps(call or {})

    def with_webhook(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ["PATH_INFO"] != PATH:
            return other_routes(environ, start_response)
        try:
            body = receive_update(environ)
        except Exception as error:
            return explain_failure(error, "webhook")(environ, start_response)
        start_response("200 OK", [("Content-Type", "application/json"), ("Content-Length", str(len(body)))])
        return [body]

    app.wsgi_app = with_webhook  # type: ignore[method-assign]


def _require_telegram(environ: WSGIEnvironment, secret: str) -> None:
    if environ["REQUEST_METHOD"] != "POST":
        abort(405, ["POST"])
    given = environ.get("HTTP_X_TELEGRAM_BOT_API_SECRET_TOKEN", "")
    if not hmac.compare_digest(given.encode(), secret.encode()):
        abort(403, "The secret token is missing or wrong.")


def _read_request(environ: WSGIEnvironment, bot: Bot) -> Update | None:
    """Return the update in the request's body, or None if it is unreadable or of no use."""
    body = read_body(environ, LARGEST_UPDATE)
    try:
        return read_update(strict_json.salvage(body), bot)
    except ValueError:
        # Anything but 200 would have Telegram repeat it for a day, and hold back the chat's other messages.
        log.warning("update_unreadable", size=len(body))
        return None
