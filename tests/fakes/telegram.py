"""Telegram as a test sees it: people who write and tap, the chats that they read, and faults on demand."""

import contextlib
import http.client
import itertools
import json
import re
import threading
import time
from dataclasses import dataclass
from urllib.parse import urlsplit

from tests.fakes.server import PATIENCE, Server, answer
from tests.fakes.telegram_api import METHODS, BotApi
from tests.fakes.telegram_faults import Fault, Injection
from tests.fakes.telegram_text import Refusal

TOKEN = "7000000001:AAF-fake-token-for-tests-0123456789ab"

# Shared by all fakes, so that a new one does not repeat ids that a running bot has already seen.
_IDS = itertools.count(100_000)


@dataclass
class Call:
    method: str
    parameters: dict
    chat_id: int | None
    at: float
    """When it arrived, by `time.monotonic`."""
    accepted: bool = False
    """Whether it took effect."""


class FakeTelegram(Server):
    def __init__(self, token=TOKEN):
        super().__init__(self._respond_to)
        self.token = token
        self.bot = {"id": int(token.partition(":")[0]), "is_bot": True, "first_name": "Sayso", "username": "sayso_bot"}
        self.calls, self.violations = [], []
        self.api = BotApi(self.bot, self.changed, self.violations)
        self._injections, self._tapped_by = [], {}

    def __exit__(self, *error):
        self.clear_faults()
        self.api.webhook_url = None
        super().__exit__(*error)

    # What people see.

    def messages(self, user_id):
        """The bot's messages in this chat as they read now, oldest first."""
        with self.changed:
            return list(self.api.chats[user_id].messages.values())

    def wait_for_message(self, user_id, containing="", *, button=None, timeout=PATIENCE):
        """Return the newest message that has this text and this button, as soon as there is one."""

        def fits(message):
            return containing in message.text and (button is None or message.button(button))

        return self.wait(lambda: next(filter(fits, reversed(self.messages(user_id))), None), timeout)

    def toast(self, tap):
        """The answer to a tap, given as its update or its callback id: None until it comes, and perhaps empty."""
        return self.api.toasts.get(tap if isinstance(tap, str) else tap["callback_query"]["id"])

    def calls_to(self, method, chat=None):
        with self.changed:
            return [call for call in self.calls if call.method == method and chat in (None, call.chat_id)]

    def recent(self):
        return f"Violations: {self.violations}. Last calls: {[c for c in self.calls if c.method != 'getUpdates'][-5:]}"

    # What people do. The builders return an update, and `deliver` hands it to the bot.

    def message(self, user_id, text=None, *, reply_to=None, thread_id=None, **fields):
        """`reply_to` is a message from the bot. `fields` are added to Telegram's Message object as they are."""
        body = {"from": _person(user_id), "chat": {"id": user_id, "type": "private"}, "date": int(time.time())}
        if text is not None:
            body["text"] = text
            if command := re.match(r"/\w+(@\w+)?", text, re.ASCII):
                body["entities"] = [{"type": "bot_command", "offset": 0, "length": command.end()}]
        if reply_to:
            body["reply_to_message"] = self.api.on_the_wire(reply_to)
        if thread_id:
            body |= {"message_thread_id": thread_id, "is_topic_message": True}
        body |= fields
        with self.changed:
            chat = self.api.chats[user_id]
            chat.threads.add(body.get("message_thread_id"))
            return _update(message={"message_id": next(chat.ids)} | body)

    def edited(self, update, text):
        return _update(edited_message=update["message"] | {"text": text, "edit_date": int(time.time())})

    def tap(self, user_id, message, label=None, *, data=None):
        """A tap on a button of this version of the message, or one that claims any `data`."""
        data = message.button(label) if data is None else data
        assert data is not None, f"No button {label!r} among {list(message.buttons)}."
        query = {"id": str(next(_IDS)), "from": _person(user_id), "chat_instance": str(user_id), "data": data}
        query["message"] = self.api.on_the_wire(message) | {"chat": {"id": user_id, "type": "private"}}
        with self.changed:
            self.api.open_taps.add(query["id"])
            self._tapped_by[query["id"]] = user_id
        return _update(callback_query=query)

    def my_chat_member(self, user_id, status):
        """`status` is "kicked" after blocking the bot, and "member" after unblocking it."""
        change = {"chat": {"id": user_id, "type": "private"}, "from": _person(user_id), "date": int(time.time())}
        change["old_chat_member"] = {"user": self.bot, "status": "member" if status == "kicked" else "kicked"}
        change["new_chat_member"] = {"user": self.bot, "status": status}
        return _update(my_chat_member=change)

    def block(self, user_id):
        """Refuse sends to this person, and return the update that would tell the bot so."""
        self.api.chats[user_id].blocked = True
        return self.my_chat_member(user_id, "kicked")

    def unblock(self, user_id):
        self.api.chats[user_id].blocked = False
        return self.my_chat_member(user_id, "member")

    def delete(self, message):
        with self.changed:
            del self.api.chats[message.chat_id].messages[message.id]
            self.api.chats[message.chat_id].deleted.add(message.id)

    def delete_thread(self, user_id, thread_id):
        self.api.chats[user_id].threads.remove(thread_id)

    def add_file(self, content):
        """Return the `file_id` under which the bot can download these bytes."""
        file_id = f"file{next(_IDS)}"
        self.api.files[file_id] = content
        return file_id

    def deliver(self, update, *, until_accepted=False, timeout=PATIENCE):
        """Post an update, or raw bytes, to the webhook and return the status (0 for no answer).

        With no webhook it is queued for polling, and the status is 200.
        """
        body = update if isinstance(update, bytes) else json.dumps(update).encode()
        deadline = time.monotonic() + timeout
        while True:
            with self.changed:
                url, secret = self.api.webhook_url, self.api.webhook_secret
                if not url:
                    self.api.enqueue(int(re.search(rb'"update_id": ?(\d+)', body)[1]), body)
                    self.changed.notify_all()
                    return 200
            status = self._post(url, secret, body, timeout)
            if 200 <= status < 300 or not until_accepted:
                return status
            assert time.monotonic() < deadline, f"The webhook still answers {status}."
            time.sleep(0.05)

    # Faults. `down()` and `up()` come from the server.

    def fail(self, methods, fault, *, chat=None, times=1):
        """Spoil the next calls of a method, a tuple of them, or "download". With `times=None`, until cleared."""
        methods = (methods,) if isinstance(methods, str) else tuple(methods)
        assert set(methods) <= {*METHODS, "download"}, f"No such method: {methods}."
        injection = Injection(methods, fault, chat, times)
        self._injections.append(injection)
        return injection

    def clear_faults(self):
        while self._injections:
            self._injections.pop().clear()

    def _respond_to(self, request):
        if file_id := re.fullmatch(rf"/file/bot{self.token}/media/(\w+)", request.path):
            method, parameters = "download", {"file_id": file_id[1]}
        elif request.path.startswith(f"/bot{self.token}/"):
            method, parameters = request.path.split("/", 2)[2], _parameters(request)
        else:
            return answer(401, Refusal("Unauthorized", 401).body)
        fault, reply = self._call(method, parameters)
        return fault.instead(request) if fault.instead else reply

    def _call(self, method, parameters):
        with self.changed:
            named = parameters if isinstance(parameters, dict) else {}
            chat_id = named.get("chat_id") or self._tapped_by.get(named.get("callback_query_id"))
            self.calls.append(call := Call(method, named, chat_id, time.monotonic()))
            fault = Fault(takes_effect=True)
            if injection := next((each for each in self._injections if each.applies_to(call)), None):
                injection.hits += 1
                fault = injection.fault
            if not fault.takes_effect or fault.gate:
                self.changed.notify_all()
        if fault.gate:
            fault.gate.pass_through()
        return fault, self._perform(call, parameters) if fault.takes_effect else None

    def _perform(self, call, parameters):
        with self.changed:
            self.changed.notify_all()  # Waiters wake when the lock is free, so they see the outcome.
            if call.method == "download":
                content = self.api.files.get(parameters["file_id"])
                call.accepted = content is not None
                return answer(200, content) if call.accepted else answer(404, Refusal("Not Found", 404).body)
            try:
                result = self.api.perform(call.method, parameters)
            except Refusal as refusal:
                if refusal.our_bug:
                    self.violations.append(f"{call.method}: {refusal}")
                return answer(refusal.status, refusal.body)
            call.accepted = True
            self.changed.notify_all()
            if call.method == "setWebhook" and self.api.queue:
                threading.Thread(target=self._deliver_backlog, daemon=True).start()
        result = result if isinstance(result, bytes) else json.dumps(result).encode()
        return answer(200, b'{"ok":true,"result":%b}' % result, {"Content-Type": "application/json"})

    def _deliver_backlog(self):
        with self.changed:
            backlog, self.api.queue = self.api.queue, []
        for update in backlog:
            self.deliver(update.body, until_accepted=True)

    def _post(self, url, secret, body, timeout):
        target = urlsplit(url)
        assert target.scheme == "http", "This fake delivers over plain HTTP only."
        assert target.hostname in ("127.0.0.1", "localhost"), "This fake delivers to loopback only."
        headers = {"Content-Type": "application/json", "X-Telegram-Bot-Api-Secret-Token": secret}
        try:
            with contextlib.closing(http.client.HTTPConnection(target.netloc, timeout=timeout)) as connection:
                with contextlib.suppress(
                    BrokenPipeError, ConnectionResetError
                ):  # A refusal can precede the body's end.
                    connection.request("POST", target.path, body, headers)
                response = connection.getresponse()
                status, reply = response.status, response.read()
        except (OSError, http.client.HTTPException):
            self.api.webhook_error = "Connection refused"
            return 0
        if status >= 300:
            self.api.webhook_error = f"Wrong response from the webhook: {status}"
        elif response.headers.get_content_type() == "application/json" and b'"method"' in reply:
            parameters = json.loads(reply)
            method = parameters.pop("method")
            if method not in ("answerCallbackQuery", "sendChatAction"):
                self.violations.append(f"{method}: sent as the webhook's reply, where its result is lost")
            self._call(method, parameters)
        return status


def _parameters(request):
    if request.method != "POST" or request.headers.get_content_type() != "application/json":
        return None
    with contextlib.suppress(ValueError):
        return json.loads(request.body)


def _person(user_id):
    return {"id": user_id, "is_bot": False, "first_name": "Person", "language_code": "en"}


def _update(**content):
    return {"update_id": next(_IDS), **content}
