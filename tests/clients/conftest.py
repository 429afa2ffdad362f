import pytest

from sayso_shared.settings.groups import TelegramSettings
from sayso_shared.telegram.client import Telegram
from tests.fakes import FakeModel, FakeTelegram


@pytest.fixture(autouse=True)
def no_proxy_from_outside(monkeypatch):
    for name in ("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def telegram():
    with FakeTelegram() as fake:
        yield fake


@pytest.fixture
def bot(telegram):
    return Telegram(TelegramSettings(_env_file=None, telegram_token=telegram.token, telegram_api_url=telegram.url))


@pytest.fixture(scope="module")
def model():
    with FakeModel() as fake:
        yield fake
