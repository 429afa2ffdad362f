"""The Bot API's methods and the state behind them. The caller holds the lock."""

import itertools
import re
import time
from collections import defaultdict
from dataclasses import dataclass, field, replace

from tests.fakes.telegram_text import LITERAL, Refusal, as_shown, auto_links, covered

MAX_ENTITIES = 100
MAX_FILE = 20 * 1024 * 1024

_CHAT = {"chat_id": int}
_CONTENT = {"entities": list, "link_preview_options": dict, "reply_markup": dict}
_SENDING = {"message_thread_id": int, "reply_parameters": dict, "disable_notification": bool, "protect_content": bool}
_WEBHOOK = {"secret_token": str, "allowed_updates": list, "max_connections": int, "drop_pending_updates": bool}

# The required and the optional fields of each method. `parse_mode` is missing on purpose.
METHODS = {
    "getMe": ({}, {}),
    "setWebhook": ({"url": str}, _WEBHOOK),
    "deleteWebhook": ({}, {"drop_pending_updates": bool}),
    "getWebhookInfo": ({}, {}),
    "getUpdates": ({}, {"offset": int, "limit": int, "timeout": int, "allowed_updates": list}),
    "sendMessage": (_CHAT | {"text": str}, _CONTENT | _SENDING),
    "editMessageText": (_CHAT | {"message_id": int, "text": str}, _CONTENT),
    "editMessageReplyMarkup": (_CHAT | {"message_id": int}, {"reply_markup": dict}),
    "answerCallbackQuery": ({"callback_query_id": str}, {"text": str, "show_alert": bool, "cache_time": int}),
    "sendChatAction": (_CHAT | {"action": str}, {"message_thread_id": int}),
    "setMyCommands": ({"commands": list}, {"scope": dict, "language_code": str}),
    "getFile": ({"file_id": str}, {}),
}


@dataclass(frozen=True)
class Message:
    """One version of a message from the bot."""

    id: int
    chat_id: int
    text: str
    entities: list
    keyboard: list
    thread_id: int | None = None
    earlier: tuple = field(default=(), repr=False)
    """The versions before this one, oldest first."""

    @property
    def buttons(self):
        """From label to callback data, or to the address of a link button."""
        return {key["text"]: key.get("callback_data") or key["url"] for row in self.keyboard for key in row}

    def button(self, label):
        """The data of the button with this label, or else of the first whose label contains it, or None."""
        return self.buttons.get(label) or next((data for text, data in self.buttons.items() if label in text), None)

    @property
    def literals(self):
        """The parts that are shown as code."""
        return [covered(self.text, entity) for entity in self.entities if entity["type"] in LITERAL]

    @property
    def auto_links(self):
        return auto_links(self.text, self.entities)


@dataclass
class Chat:
    messages: dict = field(default_factory=dict)
    ids: itertools.count = field(default_factory=lambda: itertools.count(1))
    threads: set = field(default_factory=set)
    deleted: set = field(default_factory=set)
    blocked: bool = False


@dataclass
class Queued:
    id: int
    body: bytes
    must_be_fetched: bool
    """Set for an update that a test repeats or queues out of order, which an earlier offset must not confirm."""


class BotApi:
    def __init__(self, bot, changed, violations):
        self.bot, self._changed, self._violations = bot, changed, violations
        self.chats = defaultdict(Chat)
        self.toasts, self.open_taps, self.files = {}, set(), {}
        self.commands, self.allowed_updates = [], None
        self.webhook_url = self.webhook_secret = self.webhook_error = None
        self.queue = []
        self._highest_id, self._webhook_set_at, self._poller = 0, -1.0, None

    def perform(self, method, parameters):
        if method not in METHODS:
            raise Refusal("Not Found", 404)
        if not isinstance(parameters, dict):
            raise Refusal("Bad Request: the body is not a JSON object")
        required, optional = METHODS[method]
        if missing := required.keys() - parameters.keys():
            raise Refusal(f"Bad Request: {min(missing)} is empty")
        for name, value in parameters.items():
            if type(value) is not (required | optional).get(name):
                raise Refusal(f"Bad Request: unexpected {name} of type {type(value).__name__}")
        if "chat_id" in parameters and self.chats[parameters["chat_id"]].blocked:
            raise Refusal("Forbidden: bot was blocked by the user", 403, our_bug=False)
        if parameters.get("drop_pending_updates"):
            self._violations.append(f"{method}: dropped the pending updates")
            self.queue.clear()
        self.allowed_updates = parameters.get("allowed_updates", self.allowed_updates)
        return getattr(self, method)(**parameters)

    def enqueue(self, update_id, body):
        self.queue.append(Queued(update_id, body, must_be_fetched=update_id <= self._highest_id))
        self._highest_id = max(self._highest_id, update_id)

    def on_the_wire(self, message):
        body = {"message_id": message.id, "from": self.bot, "date": int(time.time()), "text": message.text}
        body["chat"] = {"id": message.chat_id, "type": "private"}
        if message.entities:
            body["entities"] = message.entities
        if message.keyboard:
            body["reply_markup"] = {"inline_keyboard": message.keyboard}
        if message.thread_id:
            body |= {"message_thread_id": message.thread_id, "is_topic_message": True}
        return body

    def getMe(self):
        return self.bot

    def setWebhook(self, url, secret_token="", max_connections=40, **_):
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,256}", secret_token):
            raise Refusal("Bad Request: secret token is missing or contains unallowed characters")
        if not re.match(r"https?://\w", url) or not 1 <= max_connections <= 100:
            raise Refusal("Bad Request: bad webhook")
        if time.monotonic() - self._webhook_set_at < 1:
            raise Refusal("Too Many Requests: retry after 1", 429, our_bug=False, retry_after=1)
        self.webhook_url, self.webhook_secret, self._webhook_set_at = url, secret_token, time.monotonic()
        return True

    def deleteWebhook(self, **_):
        self.webhook_url = self.webhook_secret = None
        return True

    def getWebhookInfo(self):
        info = {"url": self.webhook_url or "", "has_custom_certificate": False, "pending_update_count": len(self.queue)}
        error = {"last_error_message": self.webhook_error, "last_error_date": int(time.time())}
        return info | (error if self.webhook_error else {})

    def getUpdates(self, offset=0, limit=100, timeout=0, **_):
        """Returns JSON text, so that an update can be one that Python could not write."""
        if offset < 0 or not 1 <= limit <= 100:
            raise Refusal("Bad Request: wrong offset or limit")
        if self.webhook_url:
            raise Refusal("Conflict: can't use getUpdates method while webhook is active", 409, our_bug=False)
        if self.queue and offset <= max(update.id for update in self.queue) + 10:  # One far ahead confirms nothing.
            self.queue = [update for update in self.queue if update.id >= offset or update.must_be_fetched]
        self._poller = poller = object()
        self._changed.notify_all()
        self._changed.wait_for(lambda: self.queue or self.webhook_url or self._poller is not poller, min(timeout, 50))
        if self._poller is not poller:
            raise Refusal("Conflict: terminated by other getUpdates request", 409, our_bug=False)
        if self.webhook_url:
            raise Refusal("Conflict: terminated by setWebhook request", 409, our_bug=False)
        for update in self.queue[:limit]:
            update.must_be_fetched = False
        return b"[%b]" % b",".join(update.body for update in self.queue[:limit])

    def sendMessage(self, chat_id, message_thread_id=None, **content):
        chat = self._chat(chat_id, message_thread_id)
        shown = self._content(**content)
        message = Message(next(chat.ids), chat_id, thread_id=message_thread_id, **shown)
        chat.messages[message.id] = message
        return self.on_the_wire(message)

    def editMessageText(self, chat_id, message_id, **content):
        if "reply_markup" not in content:
            self._violations.append("editMessageText: left the buttons unstated")
        return self._edit(chat_id, message_id, self._content(**content))

    def editMessageReplyMarkup(self, chat_id, message_id, reply_markup=None):
        if reply_markup is None:
            self._violations.append("editMessageReplyMarkup: left the buttons unstated")
        return self._edit(chat_id, message_id, {"keyboard": _keyboard(reply_markup)})

    def answerCallbackQuery(self, callback_query_id, text="", **_):
        if len(text) > 200:
            raise Refusal("Bad Request: MESSAGE_TOO_LONG")
        if callback_query_id not in self.open_taps or callback_query_id in self.toasts:
            raise Refusal("Bad Request: query is too old or query ID is invalid", our_bug=False)
        self.toasts[callback_query_id] = text
        return True

    def sendChatAction(self, chat_id, action, message_thread_id=None):
        if action not in ("typing", "upload_document"):
            raise Refusal("Bad Request: wrong parameter action in request")
        self._chat(chat_id, message_thread_id)
        return True

    def setMyCommands(self, commands, **_):
        if len(commands) > 100 or not all(
            re.fullmatch(r"[a-z0-9_]{1,32}", entry.get("command", "")) and 1 <= len(entry.get("description", "")) <= 256
            for entry in commands
        ):
            raise Refusal("Bad Request: BOT_COMMAND_INVALID")
        self.commands = commands
        return True

    def getFile(self, file_id):
        if file_id not in self.files:
            raise Refusal("Bad Request: invalid file_id", our_bug=False)
        if (size := len(self.files[file_id])) > MAX_FILE:
            raise Refusal("Bad Request: file is too big", our_bug=False)
        return {"file_id": file_id, "file_unique_id": f"u{file_id}", "file_size": size, "file_path": f"media/{file_id}"}

    def _chat(self, chat_id, thread_id):
        if thread_id is not None and thread_id not in self.chats[chat_id].threads:
            raise Refusal("Bad Request: message thread not found", our_bug=False)
        return self.chats[chat_id]

    def _content(self, text, entities=(), link_preview_options=None, reply_markup=None, **_):
        if len(entities) > MAX_ENTITIES:
            raise Refusal("Bad Request: ENTITIES_TOO_LONG")
        shown, moved = as_shown(text, entities)
        keyboard = _keyboard(reply_markup)
        if link_preview_options != {"is_disabled": True}:
            self._violations.append(f"link previews are on for {text!r}")
        before = [covered(text, entity) for entity in entities if entity["type"] in LITERAL]
        after = [covered(shown, entity) for entity in moved if entity["type"] in LITERAL]
        if "".join(before).strip(" \n") != "".join(after).strip(" \n"):
            self._violations.append(f"Telegram rewrote the values {before!r}")
        return {"text": shown, "entities": moved, "keyboard": keyboard}

    def _edit(self, chat_id, message_id, changes):
        chat = self.chats[chat_id]
        if message_id not in chat.messages:
            raise Refusal("Bad Request: message to edit not found", our_bug=message_id not in chat.deleted)
        old = chat.messages[message_id]
        if replace(old, **changes) == old:
            raise Refusal("Bad Request: message is not modified", our_bug=False)
        chat.messages[message_id] = replace(old, **changes, earlier=(*old.earlier, old))
        return self.on_the_wire(chat.messages[message_id])


def _keyboard(markup):
    if markup is None:
        return []
    rows = markup.get("inline_keyboard")
    if len(markup) != 1 or not isinstance(rows, list) or not all(isinstance(row, list) for row in rows):
        raise Refusal("Bad Request: can't parse reply keyboard markup")
    for button in itertools.chain(*rows):
        if not button.get("text") or button.keys() - {"text", "style"} not in ({"callback_data"}, {"url"}):
            raise Refusal(f"Bad Request: can't parse inline keyboard button: {button}")
        if button.get("style", "primary") not in ("success", "danger", "primary"):
            raise Refusal("Bad Request: invalid button style specified")
        if "callback_data" in button and not 1 <= len(button["callback_data"].encode()) <= 64:
            raise Refusal("Bad Request: BUTTON_DATA_INVALID")
    return [row for row in rows if row]
