"""Turns speech into text, through an OpenAI-style transcription route such as Groq's."""

import io
import re

from pydantic import SecretStr
from tinytag import TinyTag, TinyTagException

from sayso_runtime.media.service import MediaService, Unreadable
from sayso_shared.http import MEGABYTE
from sayso_shared.settings.model_groups import MediaSettings

LONGEST_SECONDS = 300
# The extension and media type for a file's leading bytes.
# Groq goes by the file's name, and refuses Telegram's own `.oga`.
FORMATS = {
    rb"OggS": ("ogg", "audio/ogg"),
    rb"ID3|\xff[\xe0-\xff]": ("mp3", "audio/mpeg"),
    rb"....ftyp": ("m4a", "audio/mp4"),
}


class Voice:
    """The reader of voice notes."""

    noun = "voice note"
    largest = 20 * MEGABYTE
    too_large = "That voice note is over 5 minutes or 20 MB. Please send a shorter one."

    def __init__(self, settings: MediaSettings, key: SecretStr) -> None:
        self._settings = settings
        self._service = MediaService("voice", settings.voice_url, key)

    def read(self, data: bytes) -> str:
        """Return what is said in the recording. Raises Unreadable."""
        found = next((kind for start, kind in FORMATS.items() if re.match(start, data, re.DOTALL)), None)
        if not (found and (seconds := _seconds(data))):
            raise Unreadable("I can't play that voice note. Please record it again, or type it.")
        if seconds > LONGEST_SECONDS:
            raise Unreadable(self.too_large)
        form = {"model": self._settings.voice_model, "response_format": "json"}
        if self._settings.voice_language:
            form["language"] = self._settings.voice_language
        extension, media_type = found
        file = f"voice.{extension}", data, media_type
        match self._service.post("/audio/transcriptions", data=form, files={"file": file}):
            case {"text": str(text)} if text.strip():
                return text.strip()
            case {"text": str()}:
                raise Unreadable("I heard nothing in that voice note.")
        raise Unreadable("I could not transcribe that just now. Please send it again later, or type it.")


def _seconds(data: bytes) -> float | None:
    """Return the duration that the file itself gives, since the one in the update is only the sender's claim."""
    try:
        return TinyTag.get(file_obj=io.BytesIO(data), tags=False).duration
    except TinyTagException:
        return None
