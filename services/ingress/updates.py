"""Reads a Telegram update, trusting nothing about its shape."""

import datetime
import re
from dataclasses import dataclass
from typing import Any, Literal

from shared.inputs import LONGEST_TEXT, MOST_PIXELS, Body, Command, Media, Text, Unsupported
from shared.messages import storable

KINDS = ["message", "edited_message", "callback_query", "my_chat_member"]
COMMAND = re.compile(r"/([A-Za-z0-9_]+)(?:@(\w+))?(.*)", re.DOTALL)
# z.ai takes 6,000 pixels a side and 5 MB, perhaps counted after base64.
VISION_SIDE, VISION_BYTES = 6000, 3_500_000
# What a person can send that we cannot read. Any other message without text is a service notice, and gets no reply.
UNREADABLE = {
    *("animation", "audio", "checklist", "contact", "dice", "document", "game", "location", "paid_media", "photo"),
    *("poll", "sticker", "story", "venue", "video", "video_note", "voice"),
}


@dataclass(frozen=True)
class Sent:
    """A message in a private chat."""

    key: str
    user_id: int
    body: Body
    sent_at: datetime.datetime
    thread_id: int | None


@dataclass(frozen=True)
class Tapped:
    key: str
    user_id: int
    query_id: str
    data: str


@dataclass(frozen=True)
class Blocked:
    key: str
    user_id: int
    blocked: bool


@dataclass(frozen=True)
class Addressed:
    """A group has spoken to the bot."""

    key: str
    group_id: int


Update = Sent | Tapped | Blocked | Addressed


@dataclass
class Bot:
    id: int
    username: str | None = None
    """Unknown until Telegram has answered `getMe`."""

    def is_named(self, name: str) -> bool:
        return self.username is None or name.lower() == self.username.lower()


def read_update(update: Any, bot: Bot) -> Update | None:
    """None for whatever we have no use for, or cannot understand."""
    if not (isinstance(update, dict) and _is_id(update.get("update_id"))):
        return None
    key = f"{bot.id}:{update['update_id']}"
    message: Any = update.get("message") or update.get("edited_message")
    match message:
        case {"chat": {"type": "private"}, "from": {"id": user_id, "is_bot": False}} if _is_id(user_id):
            body = Unsupported("edit") if "edited_message" in update else _body(message, bot)
            if isinstance(album := message.get("media_group_id"), str):
                key = f"{bot.id}:{user_id}:{storable(album[:64])}"  # Its pictures get one reply between them.
            thread = message.get("message_thread_id") if message.get("is_topic_message") else None
            return Sent(key, user_id, body, _sent_at(message), thread if _is_id(thread) else None) if body else None
        case {"chat": {"type": "group" | "supergroup", "id": group_id}} if _is_id(group_id):
            return Addressed(key, group_id) if "message" in update and _addresses(message, bot) else None
    match update:
        case {"callback_query": {"id": str(query_id), "from": {"id": user_id}} as query} if _is_id(user_id):
            return Tapped(key, user_id, storable(query_id), _text(query, "data"))
        case {"my_chat_member": {"chat": {"type": "private", "id": user_id}, "new_chat_member": {"status": status}}}:
            return Blocked(key, user_id, status == "kicked") if _is_id(user_id) else None
    return None


def _body(message: dict[str, Any], bot: Bot) -> Body | None:
    forwarded, replied, reply_to = (
        "forward_origin" in message or "via_bot" in message,
        message.get("reply_to_message"),
        None,
    )
    match replied:
        case {"from": {"id": bot.id}, "message_id": int(message_id)}:
            reply_to = f"{bot.id}:{message_id}"
    if file_id := _text(message.get("voice") or _best_size(message.get("photo")), "file_id"):
        caption = "" if forwarded else _text(message, "caption")
        what: Literal["voice", "photo"] = "voice" if message.get("voice") else "photo"
        return Media(what, file_id, caption, forwarded, "media_group_id" in message, reply_to)
    if not UNREADABLE.isdisjoint(message):
        return Unsupported("other")
    text = _text(message, "text")
    if not text.strip():
        return None
    if forwarded:
        return Text("", excerpt=text)
    if (command := _command(message)) and (not command[2] or bot.is_named(command[2])):
        return Command(command[1].lower(), command[3].strip())
    if reply_to:
        return Text(text, reply_to=reply_to)
    return Text(
        text, excerpt=_text(message.get("quote"), "text") or _text(replied, "text") or _text(replied, "caption")
    )


def _best_size(sizes: Any) -> Any:
    """The largest that the vision service takes, or else the smallest. They come in no promised order."""
    ranked = []
    for size in sizes if isinstance(sizes, list) else ():
        match size:
            case {"width": int(width), "height": int(height)}:
                stated = size.get("file_size")
                is_light = not isinstance(stated, int) or stated <= VISION_BYTES
                fits = is_light and max(width, height) <= VISION_SIDE and width * height <= MOST_PIXELS
                ranked.append((width * height if fits else -width * height, size))
    return max(ranked, key=lambda pair: pair[0])[1] if ranked else None


def _command(message: dict[str, Any]) -> re.Match[str] | None:
    match message.get("entities"):
        case [{"type": "bot_command", "offset": 0}, *_]:
            return COMMAND.fullmatch(_text(message, "text"))
    return None


def _addresses(message: dict[str, Any], bot: Bot) -> bool:
    if command := _command(message):
        return not command[2] or bot.is_named(command[2])
    match message:
        case {"reply_to_message": {"from": {"id": bot.id}}}:
            return True
    mentions = re.findall(r"@(\w+)", _text(message, "text") or _text(message, "caption"))
    return bot.username is not None and any(map(bot.is_named, mentions))


def _sent_at(message: dict[str, Any]) -> datetime.datetime:
    """A message can arrive a day after it was typed, and "tomorrow" counts from the typing."""
    match message.get("date"):
        case int(seconds) if 0 < seconds < 2**33:
            return datetime.datetime.fromtimestamp(seconds, datetime.UTC)
    return datetime.datetime.now(datetime.UTC)


def _text(holder: Any, name: str) -> str:
    """Telegram itself allows no more than LONGEST_TEXT, so the cut loses nothing that it really sent."""
    value = holder.get(name) if isinstance(holder, dict) else None
    return storable(value[:LONGEST_TEXT]) if isinstance(value, str) else ""


def _is_id(value: Any) -> bool:
    return type(value) is int and abs(value) < 2**63
