"""The route that Telegram posts updates to."""

import hmac

import orjson
from flask import Flask, Response, abort, request

from sayso_ingress.telegram.content import Bot
from sayso_ingress.telegram.handling import UpdateHandler
from sayso_ingress.telegram.replies import Replies
from sayso_ingress.telegram.updates import read_update
from sayso_shared import strict_json
from sayso_shared.logs import log

PATH = "/telegram/webhook"
LARGEST_UPDATE = 1024 * 1024


def add_webhook(app: Flask, secret: str, bot: Bot, handler: UpdateHandler, replies: Replies) -> None:
    expected = secret.encode()

    @app.post(PATH)
    def webhook() -> Response:
        given = request.environ.get("HTTP_X_TELEGRAM_BOT_API_SECRET_TOKEN", "")
        if not hmac.compare_digest(given.encode(), expected):
            abort(403, "The secret token is missing or wrong.")
        # One byte more, since a body without a stated length is cut at the limit and not refused.
        request.max_content_length = LARGEST_UPDATE + 1
        if len(body := request.get_data()) > LARGEST_UPDATE:
            abort(413)
        try:
            update = read_update(strict_json.salvage(body), bot)
        except ValueError:
            # Anything but 200 would have Telegram repeat it for a day, and hold back the chat's other messages.
            log.warning("update_unreadable", size=len(body))
            update = None
        call = update and handler.handle(update)
        if call and call["method"] == "sendMessage":
            replies.send(call)
            call = None
        # Telegram carries out a call that it finds in our answer, which saves a request.
        return Response(orjson.dumps(call or {}), content_type="application/json")
