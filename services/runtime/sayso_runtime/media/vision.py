"""Turns a photo into text, through an OpenAI-style chat route such as z.ai's. The model gets no tools."""

import base64
import io
import re
from typing import Any

from PIL import Image
from pydantic import SecretStr

from sayso_runtime.media.service import MediaService, Unreadable
from sayso_runtime.model.counting import estimate_tokens
from sayso_runtime.model.provider import Usage
from sayso_runtime.model.wire import chat_completions
from sayso_runtime.model.wire.quirks import quirks_of
from sayso_shared.chat.inputs import MOST_PIXELS, VISION_BYTES, VISION_SIDE
from sayso_shared.http import MEGABYTE
from sayso_shared.settings.model_groups import MediaSettings
from sayso_shared.text import storable

PROMPT = "Copy out any text in the picture, and nothing else. If it has none, describe it in one sentence."
ASIDES = re.compile(r"<think>.*?(?:</think>|\Z)|<\|(?:begin|end)_of_box\|>", re.DOTALL)
# Any JPEG of this size is within the service's limits.
SMALL_SIDE = 2000
PIXELS_A_TOKEN = 750


class Vision:
    """The reader of photos."""

    noun = "photo"
    largest = 10 * MEGABYTE
    too_large = "That photo is over 20 megapixels or 10 MB. Please send a smaller one."

    def __init__(self, settings: MediaSettings, key: SecretStr) -> None:
        server = settings.vision_server
        base, self._path = chat_completions.endpoint(server.url)
        self._service, quirks = MediaService("vision", base, key, server.provider), quirks_of(server)
        self._request = {"model": server.model, quirks.limit_field: 2048} | quirks.fields

    def read(self, data: bytes, usage: Usage) -> str:
        """Return the photo's text, or a description if it has none, and fill in the usage. Raises Unreadable."""
        try:
            image = Image.open(io.BytesIO(data), formats=["JPEG", "PNG"])  # Reads the header alone.
            if image.width * image.height > MOST_PIXELS:
                raise Unreadable(self.too_large)
            kind = "png" if image.format == "PNG" else "jpeg"
            if len(data) > VISION_BYTES or max(image.size) > VISION_SIDE:
                kind, data = "jpeg", _shrunk(image)
        except Image.DecompressionBombError:
            raise Unreadable(self.too_large) from None
        except (OSError, ValueError):
            raise Unreadable("I can't open that photo. Please send it again, or type it.") from None
        # The service gets the bytes, and never Telegram's address for them, which holds the bot token.
        url = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
        content = [{"type": "text", "text": PROMPT}, {"type": "image_url", "image_url": {"url": url}}]
        request = self._request | {"messages": [{"role": "user", "content": content}]}
        if response := self._service.post(self._path, json=request):
            _count_tokens(response, image, usage)
        match response:
            case {"choices": [{"finish_reason": "stop", "message": {"content": str(text)}}, *_]}:
                if text := ASIDES.sub("", text).strip():
                    return text
            case {"choices": [{"finish_reason": "length"}, *_]}:
                raise Unreadable("That photo holds more than I can read at once. Please send a part of it.")
        raise Unreadable("I could not read that photo just now. Please send it again later, or type it.")


def _count_tokens(response: dict[str, Any], image: Image.Image, usage: Usage) -> None:
    """Fill in what the service reports, or else an estimate. Services shrink a large picture before they read it."""
    chat_completions.count_tokens(response, usage)
    pixels = min(image.width * image.height, SMALL_SIDE**2)
    usage.input_tokens = usage.input_tokens or estimate_tokens(PROMPT) + pixels // PIXELS_A_TOKEN
    match response:
        case {"choices": [{"message": {"content": str(text)}}, *_]} if not usage.output_tokens:
            usage.output_tokens = estimate_tokens(storable(text))


def _shrunk(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.thumbnail((SMALL_SIDE, SMALL_SIDE))
    image.convert("RGB").save(file, "JPEG")
    return file.getvalue()
