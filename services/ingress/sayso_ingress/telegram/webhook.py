"""The route that Telegram posts updates to."""

import hmac

import orjson
from flask import Flask, Response, abort, request

from sayso_ingress.telegram.calls import BackgroundCalls
from sayso_ingress.telegram.content import Bot
from sayso_ingress.telegram.handling import UpdateHandler
from sayso_ingress.telegram.updates import Update, read_update
from sayso_shared import strict_json
from sayso_shared.logs import log

PATH = "/telegram/webhook"
LARGEST_UPDATE = 1024 * 1024


def add_webhook(app: Flask, secret: str, bot: Bot, handler: UpdateHandler, calls: BackgroundCalls) -> None:
    """Add the route that takes Telegram's updates, from a caller that has this secret."""

    @app.post(PATH, endpoint="webhook")
    def receive_update() -> Response:
        _require_secret(secret)
        update = _read_request(bot)
        call = handler.handle(update) if update else None
        if call and call["method"] == "sendMessage":
            calls.send(call)
            call = None
        # Telegram carries out a call that it finds in our response, which saves a request.
        return Response(orjson.dumps(call or {}), content_type="application/json")


def _require_secret(secret: str) -> None:
    given = request.environ.get("HTTP_X_TELEGRAM_BOT_API_SECRET_TOKEN", "")
    if not hmac.compare_digest(given.encode(), secret.encode()):
        abort(403, "The secret token is missing or wrong.")


def _read_request(bot: Bot) -> Update | None:
    """Return the update in the request's body, or None if it is unreadable or of no use."""
    # One byte more, since a body without a stated length is cut at the limit and not refused.
    request.max_content_length = LARGEST_UPDATE + 1
    if len(body := request.get_data()) > LARGEST_UPDATE:
        abort(413)
    try:
        return read_update(strict_json.salvage(body), bot)
    except ValueError:
        # Anything but 200 would have Telegram repeat it for a day, and hold back the chat's other messages.
        log.warning("update_unreadable", size=len(body))
        return None
