"""Outside services on loopback, as strict as the real ones. Each records our mistakes in `violations`."""

from tests.fakes.chat_model import FakeChatModel
from tests.fakes.media import FakeMedia
from tests.fakes.model import FakeModel
from tests.fakes.server import Gate
from tests.fakes.telegram import FakeTelegram

__all__ = ["FakeChatModel", "FakeMedia", "FakeModel", "FakeTelegram", "Gate"]
