"""Reads what a person's Telegram message holds: words, a command, a voice note or a photo."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from sayso.text import shorten
from sayso_ingress.telegram.words import field_text, words_of
from sayso_shared.chat.inputs import (
    LONGEST_TEXT,
    MOST_PIXELS,
    VISION_BYTES,
    VISION_SIDE,
    Body,
    Media,
    SlashCommand,
    Text,
    Unsupported,
)

LONGEST_SENDER = 130
# A file's path, such as /home/ann, is no command.
COMMAND = re.compile(r"/(?P<name>[A-Za-z0-9_]++)(?!/)(?:@(?P<bot>\w+))?(?P<words>.*)", re.DOTALL)
# Telegram's own messages in a private chat get no reply. Anything else does, even a kind that is newer than this list.
SERVICE_MESSAGES = {
    *("pinned_message", "message_auto_delete_timer_changed", "chat_background_set", "proximity_alert_triggered"),
    *("forum_topic_created", "forum_topic_edited", "forum_topic_closed", "forum_topic_reopened"),
    *("checklist_tasks_done", "checklist_tasks_added", "poll_option_added", "poll_option_deleted"),
    *("gift", "unique_gift", "gift_upgrade_sent", "successful_payment", "refunded_payment"),
    *("connected_website", "write_access_allowed", "managed_bot_created", "paid_message_price_changed"),
}


@dataclass
class Bot:
    """Sayso's own identity in Telegram."""

    id: int
    username: str | None = None
    """The bot's @name, or None until Telegram has responded to `getMe`."""

    def is_named(self, name: str) -> bool:
        """Return whether this @name is the bot's. While its own is unknown, any may be."""
        return self.username is None or name.lower() == self.username.lower()


def read_body(message: dict[str, Any], bot: Bot) -> Body | None:
    """Return the input that a private message holds, or None if it is one of Telegram's service messages."""
    forwarded = "forward_origin" in message or "via_bot" in message
    replied, reply_to = message.get("reply_to_message"), None
    match replied:
        case {"from": {"id": bot.id}, "message_id": int(message_id)}:
            reply_to = f"{bot.id}:{message_id}"
    if file_id := field_text(message.get("voice") or _best_size(message.get("photo")), "file_id"):
        what: Literal["voice", "photo"] = "voice" if message.get("voice") else "photo"
        return Media(
            what, file_id, words_of(message), forwarded, "media_group_id" in message, reply_to, _sender(message)
        )
    text, is_caption = words_of(message), "caption" in message
    if len(text) > LONGEST_TEXT:
        return Unsupported("long")
    if not text.strip():
        return Unsupported("other") if SERVICE_MESSAGES.isdisjoint(message) else None
    if forwarded:
        return Text("", excerpt=text, is_caption=is_caption, sender=_sender(message))
    if (command := _command(message)) and _is_for(command, bot):
        return SlashCommand(command["name"].lower(), command["words"].strip())
    quote = field_text(message.get("quote"), "text")[:LONGEST_TEXT]
    if reply_to:
        return Text(text, reply_to=reply_to, is_caption=is_caption, quote=quote)
    quoted = quote or words_of(replied)[:LONGEST_TEXT]
    return Text(text, excerpt=quoted, is_caption=is_caption, sender=_sender(replied))


def addresses_bot(message: dict[str, Any], bot: Bot) -> bool:
    """Return whether a message in a group is meant for us."""
    if command := _command(message):
        return _is_for(command, bot)
    match message:
        case {"reply_to_message": {"from": {"id": bot.id}}}:
            return True
    return bot.username is not None and any(map(bot.is_named, re.findall(r"@(\w+)", words_of(message))))


def _command(message: dict[str, Any]) -> re.Match[str] | None:
    entities = message.get("entities")
    for entity in entities if isinstance(entities, list) else ():
        match entity:
            case {"type": "bot_command", "offset": 0}:
                return COMMAND.fullmatch(field_text(message, "text"))
    return None


def _is_for(command: re.Match[str], bot: Bot) -> bool:
    """Return whether a command names this bot, as in /list@name, or names none."""
    return not command["bot"] or bot.is_named(command["bot"])


def _sender(message: Any) -> str:
    """Return the name of whoever first wrote a forwarded message, or "" for any other."""
    match message:
        case {"forward_origin": {"sender_user": user}}:
            name = f"{field_text(user, 'first_name')} {field_text(user, 'last_name')}"
        case {"forward_origin": {"sender_chat": chat} | {"chat": chat}}:
            name = field_text(chat, "title")
        case {"forward_origin": origin}:
            name = field_text(origin, "sender_user_name")
        case _:
            name = ""
    return shorten(name, LONGEST_SENDER)


def _best_size(sizes: Any) -> Any:
    """Return a photo's largest size that the vision service takes, or else its smallest. They come in any order."""
    fitting: list[dict[str, int]] = []
    too_large: list[dict[str, int]] = []
    for size in sizes if isinstance(sizes, list) else ():
        match size:
            case {"width": int(width), "height": int(height)}:
                stated = size.get("file_size")
                is_light = not isinstance(stated, int) or stated <= VISION_BYTES
                fits = is_light and max(width, height) <= VISION_SIDE and width * height <= MOST_PIXELS
                (fitting if fits else too_large).append(size)
    return max(fitting, key=_pixels) if fitting else min(too_large, key=_pixels, default=None)


def _pixels(size: dict[str, int]) -> int:
    return size["width"] * size["height"]
