"""A photo to text, through an OpenAI-style chat route such as z.ai's. The model gets no tools."""

import base64
import io
import re
from urllib.parse import urlsplit

from PIL import Image
from pydantic import SecretStr

from services.runtime.media.service import Service, Unreadable
from shared.http import MEGABYTE
from shared.inputs import MOST_PIXELS
from shared.settings import VISION_URL, MediaSettings

PROMPT = "Copy out any text in the picture, and nothing else. If it has none, describe it in one sentence."
ASIDES = re.compile(r"<think>.*?(?:</think>|\Z)|<\|(?:begin|end)_of_box\|>", re.DOTALL)


class Vision:
    noun = "photo"
    largest = 10 * MEGABYTE
    too_large = "That photo is over 20 megapixels or 10 MB. Please send a smaller one."

    def __init__(self, settings: MediaSettings, key: SecretStr) -> None:
        self._service = Service("vision", settings.vision_url, key)
        self._request: dict[str, object] = {"model": settings.vision_model, "max_tokens": 2048}
        # Thinking would spend the tokens. Only z.ai knows this field, and its later models refuse it.
        is_zai = urlsplit(settings.vision_url).hostname == urlsplit(VISION_URL).hostname
        if is_zai and settings.vision_model.lower().startswith("glm-4"):
            self._request["thinking"] = {"type": "disabled"}

    def read(self, data: bytes) -> str:
        """Raises Unreadable."""
        try:
            image = Image.open(io.BytesIO(data), formats=["JPEG", "PNG"])  # Reads the header alone.
        except Image.DecompressionBombError:
            raise Unreadable(self.too_large) from None
        except (OSError, ValueError):
            raise Unreadable("I can't open that photo. Please send it again, or type it.") from None
        if image.width * image.height > MOST_PIXELS:
            raise Unreadable(self.too_large)
        # The bytes, and never Telegram's address for them, which holds the bot token.
        url = f"data:image/{'png' if image.format == 'PNG' else 'jpeg'};base64,{base64.b64encode(data).decode()}"
        content = [{"type": "text", "text": PROMPT}, {"type": "image_url", "image_url": {"url": url}}]
        request = self._request | {"messages": [{"role": "user", "content": content}]}
        match self._service.post("/chat/completions", json=request):
            case {"choices": [{"finish_reason": "stop", "message": {"content": str(text)}}, *_]}:
                if text := ASIDES.sub("", text).strip():
                    return text
        raise Unreadable("I could not read that photo just now. Please send it again later, or type it.")
