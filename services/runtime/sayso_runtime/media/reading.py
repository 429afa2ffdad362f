"""Downloads a file, turns it into text, and offers that text. Only confirmed text enters the conversation."""

from dataclasses import replace
from typing import TYPE_CHECKING

from sayso_runtime.media.service import Unreadable
from sayso_runtime.media.voice import Voice
from sayso_runtime.model.provider import Usage
from sayso_runtime.turns.kept import Kept
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_runtime.turns.turn import Input, Turn
from sayso_shared.chat.inputs import LONGEST_TEXT, Media, Text
from sayso_shared.chat.messages import Message
from sayso_shared.chat.replies import Choice
from sayso_shared.logs import log
from sayso_shared.settings.model_groups import MediaSettings
from sayso_shared.telegram.client import Telegram, TelegramError
from sayso_shared.text import storable

if TYPE_CHECKING:
    from sayso_runtime.media.vision import Vision

DOWNLOAD_SECONDS = 20
OFF = {
    "voice": "Voice notes are not set up here. Please type it.",
    "photo": "Photos are not set up here. Please type it.",
}


class MediaReader:
    """The reader of voice notes and photos, with whichever of the two services has a key."""

    def __init__(self, settings: MediaSettings, telegram: Telegram | None) -> None:
        self._telegram = telegram
        self._readers: dict[str, Voice | Vision] = {}
        if settings.voice_api_key:
            self._readers["voice"] = Voice(settings, settings.voice_api_key)
        if settings.vision_api_key:
            from sayso_runtime.media import vision  # Only installations that read photos pay for Pillow.

            self._readers["photo"] = vision.Vision(settings, settings.vision_api_key)

    def reads(self, media: Media) -> bool:
        """Return whether a service is set up for this kind of file."""
        return media.what in self._readers

    def offer_text(self, turn: Turn, input: Input, media: Media) -> TurnOutcome:
        """Return an outcome that shows the file's text for the person to confirm, or says why there is none."""
        outcome = TurnOutcome.of(turn, input.revision)
        # It may be a correction, so older previews are held back until its text is used.
        outcome.unapplied = input.revision
        usage = Usage()
        try:
            text = storable(self._read(media, usage))
        except Unreadable as error:
            if caption := media.without_file:  # It waits for a tap, since the person may rather send the file again.
                _offer(outcome, turn, replace(input, body=caption), Message(text=error.advice), "Use the caption alone")
            else:
                outcome.show(error.advice)
            outcome.failure = f"{media.what}_unreadable"
            return outcome
        finally:
            outcome.input_tokens, outcome.output_tokens = usage.input_tokens, usage.output_tokens
        # What somebody else said, or what a caption is about, is data.
        if media.forwarded:
            text = f"{text}\n\n{media.caption}".strip()
            body = Text("", text, media.reply_to, sender=media.sender)
        elif media.caption:
            body = Text(media.caption, text, media.reply_to)
        else:
            body = Text(text, reply_to=media.reply_to)
        message = Message(
            text="I heard:" if media.what == "voice" else "I read:",
            quote=text,
            note="I read only the first picture of an album." if media.in_album else "",
        )
        _offer(outcome, turn, replace(input, body=body), message, "Use this text")
        return outcome

    def _read(self, media: Media, usage: Usage) -> str:
        reader = self._readers.get(media.what)
        if reader is None or self._telegram is None:
            raise Unreadable(OFF[media.what])
        try:
            data = self._telegram.download(media.file_id, limit=reader.largest, timeout=DOWNLOAD_SECONDS)
        except TelegramError as error:
            log.warning("media_download_failed", cause=error.kind)
            failed = f"I could not fetch that {reader.noun}. Please send it again."
            raise Unreadable(reader.too_large if error.kind == "too_large" else failed) from None
        # A voice note is billed by the second, and has no tokens.
        text = reader.read(data) if isinstance(reader, Voice) else reader.read(data, usage)
        if len(text) > LONGEST_TEXT:
            raise Unreadable(
                f"That {reader.noun} holds more than {LONGEST_TEXT:,} characters. Please send less at once."
            )
        return text


def _offer(outcome: TurnOutcome, turn: Turn, text: Input, message: Message, label: str) -> None:
    """Show the message with two buttons: one with this label, which has the text read, and Discard."""
    kept = Kept([text], text.revision, turn.unapplied)
    outcome.show_buttons(message, [kept.button(label), Choice("Discard", "dismiss", kept)])
