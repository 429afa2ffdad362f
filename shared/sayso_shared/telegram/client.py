"""Calls to the Telegram Bot API. The token is part of every address, so only a safe error kind leaves this module."""

from typing import Any, Literal
from urllib.parse import quote

import orjson

from sayso_shared import strict_json
from sayso_shared.errors import PlainError
from sayso_shared.http import MEGABYTE, HttpClient, NoResponse, NotSent, TooLarge
from sayso_shared.settings.groups import TelegramSettings

# A full batch of the largest updates that the webhook accepts. A batch that did not fit would stop polling for good.
UPDATES_LIMIT = 100 * MEGABYTE
MAX_RETRY_AFTER = 24 * 3600

ErrorKind = Literal[
    "unreachable",  # Not sent.
    "throttled",  # Not carried out; wait for `retry_after` seconds.
    "unavailable",  # A server fault, or a response that is not Telegram's. The outcome is unknown.
    "no_response",  # Sent, then a timeout or a broken connection. The outcome is unknown.
    "unauthorized",  # The token, or the API's address, is wrong.
    "blocked",  # This chat cannot be written to.
    "not_modified",  # The message already reads like that.
    "not_editable",  # The message is gone or cannot be changed.
    "no_thread",  # The topic is gone.
    "webhook_active",  # Polling is refused while a webhook is set.
    "other_poller",  # Another process polls with this token.
    "too_large",  # The file is over Telegram's limit, or ours.
    "refused",  # The same call would fail again.
]
UNSURE: set[ErrorKind] = {"no_response", "unavailable"}
"""The failures after which a call may have been carried out."""

_BY_DESCRIPTION: dict[tuple[int, str], ErrorKind] = {
    (400, "message is not modified"): "not_modified",
    (400, "message to edit not found"): "not_editable",
    (400, "message can't be edited"): "not_editable",
    (400, "message thread not found"): "no_thread",
    (400, "file is too big"): "too_large",
    (400, "chat not found"): "blocked",
    (409, "webhook is active"): "webhook_active",
    (409, "terminated by setwebhook"): "webhook_active",
    (409, "terminated by other getupdates"): "other_poller",
}
_BY_STATUS: dict[int, ErrorKind] = {401: "unauthorized", 403: "blocked", 404: "unauthorized"}


class TelegramError(Exception):
    """A failed call. It carries nothing that Telegram said, except how long to wait when throttled."""

    def __init__(self, kind: ErrorKind, retry_after: float = 0) -> None:
        super().__init__(kind)
        self.kind = kind
        self.retry_after = retry_after


class Telegram:
    """The Bot API, for one bot's token."""

    def __init__(self, settings: TelegramSettings) -> None:
        if settings.telegram_token is None:
            raise PlainError("Set SAYSO_TELEGRAM_TOKEN to the token from @BotFather.")
        token = settings.telegram_token.get_secret_value()
        self.bot_id = int(token.partition(":")[0])
        self._http = HttpClient(f"{settings.telegram_api_url}/bot{token}", {"Content-Type": "application/json"})
        self._files = HttpClient(f"{settings.telegram_api_url}/file/bot{token}")

    def reconnect(self) -> None:
        """Make the next call open a new connection, since those from before an outage may be dead."""
        self._http.reconnect()

    def download(self, file_id: str, *, limit: int, timeout: float) -> bytes:
        """Return a file's bytes, or raise TelegramError. `limit` holds for what comes, whatever size was stated."""
        try:
            match self.call("getFile", {"file_id": file_id}):
                case {"file_size": int(size)} if size > limit:
                    raise TooLarge
                case {"file_path": str(path)}:
                    response = self._files.request("GET", f"/{quote(path)}", timeout=timeout, limit=limit)
                    if response.status_code == 200:
                        return response.content
        except TooLarge:
            raise TelegramError("too_large") from None
        except (NotSent, NoResponse):
            raise TelegramError("no_response") from None
        raise TelegramError("unavailable")

    def call(self, method: str, parameters: dict[str, Any] | None = None, *, timeout: float = 10) -> Any:
        """Call a method once, and return its result or raise TelegramError."""
        limit = UPDATES_LIMIT if method == "getUpdates" else MEGABYTE
        try:
            body = orjson.dumps(parameters or {})
            response = self._http.request("POST", f"/{method}", content=body, timeout=timeout, limit=limit)
        except orjson.JSONEncodeError:
            raise TelegramError("refused") from None
        except NotSent:
            raise TelegramError("unreachable") from None
        except NoResponse:
            raise TelegramError("no_response") from None
        try:
            envelope = strict_json.salvage(response.content)
        except ValueError:
            raise TelegramError("unavailable") from None
        match envelope:
            case {"ok": True, "result": result} if response.status_code == 200 and _is_result_of(method, result):
                return result
            case {"ok": False} if 400 <= response.status_code < 500:
                raise _refusal(response.status_code, envelope)
        raise TelegramError("unavailable")


def typing_action(address: str, thread_id: int | None) -> dict[str, Any]:
    """Return the parameters of `sendChatAction` that show "typing" in this chat."""
    return {"chat_id": int(address), "action": "typing"} | ({"message_thread_id": thread_id} if thread_id else {})


def _is_result_of(method: str, result: Any) -> bool:
    """Return whether a result has the shape that the method's callers rely on."""
    match method, result:
        case ("getUpdates", list(updates)):
            # Without an id, an update could never be confirmed, and would come again at once for ever.
            return all(isinstance(update, dict) and isinstance(update.get("update_id"), int) for update in updates)
        case ("getMe", {"username": str()}) | ("getFile", dict()) | ("sendMessage", {"message_id": int()}):
            return True
        case ("getWebhookInfo", {"url": str()}):
            return isinstance(result.get("last_error_message", ""), str)
        case ("editMessageText" | "editMessageReplyMarkup", dict()):
            return True
        case ("getUpdates" | "getMe" | "getFile" | "sendMessage" | "getWebhookInfo", _):
            return False
    return result is True


def _refusal(status: int, envelope: dict[str, Any]) -> TelegramError:
    if status == 429:
        match envelope:
            case {"parameters": {"retry_after": int(seconds) | float(seconds)}} if seconds > 0:
                return TelegramError("throttled", min(seconds, MAX_RETRY_AFTER))
        return TelegramError("throttled", 1)
    description = str(envelope.get("description")).lower()
    for (known_status, phrase), kind in _BY_DESCRIPTION.items():
        if status == known_status and phrase in description:
            return TelegramError(kind)
    return TelegramError(_BY_STATUS.get(status, "refused"))
