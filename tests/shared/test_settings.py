"""A bad setting is named, and never quoted."""

from pathlib import Path

import pytest

from sayso_cli.settings.page import settings_page
from sayso_shared.errors import PlainError
from sayso_shared.settings.groups import CoreSettings, WebhookSettings, load
from sayso_shared.settings.model_groups import MediaSettings, ModelSettings


@pytest.mark.parametrize(
    ("group", "name", "value"),
    [
        (CoreSettings, "SAYSO_PORT", "canary"),
        (CoreSettings, "SAYSO_WEB_PORT", "70000"),
        (CoreSettings, "SAYSO_DATABASE_URL", "mysql://me:canary@host/db"),
        (CoreSettings, "SAYSO_DATABASE_URL", "postgresql://me:p@canary@127.0.0.1/db"),
        (CoreSettings, "SAYSO_INSTALLED_PLUGINS", "canary"),
        (MediaSettings, "SAYSO_VOICE_LANGUAGE", "canary"),
        (CoreSettings, "SAYSO_REDIS_URL", "redis://host:canary"),
        (CoreSettings, "SAYSO_TIMEZONE", "Mars/canary"),
        (CoreSettings, "SAYSO_LOG_LEVEL", "canary"),
        (CoreSettings, "SAYSO_DATABASE_URL_FILE", "missing-canary"),
        (WebhookSettings, "SAYSO_TELEGRAM_TOKEN", "canary"),
        (WebhookSettings, "SAYSO_TELEGRAM_WEBHOOK_SECRET", "canary=="),
        (ModelSettings, "SAYSO_MODEL_API_KEY", '{"key": "canary"}'),
        (ModelSettings, "SAYSO_MODEL_API_KEY", "two canary"),
        (ModelSettings, "SAYSO_MODEL_URL", "https://other.example/canary"),
        (ModelSettings, "SAYSO_MODEL_URL", "http://api.z.ai/canary"),
        (ModelSettings, "SAYSO_MODEL_URL", "https://api.z.ai/without-a-key"),
        (ModelSettings, "SAYSO_MODEL_EXTRA_FIELDS", "canary"),
    ],
)
def test_a_bad_value_names_its_setting(monkeypatch, group, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(PlainError, match=f"^{name} (must|needs|is not allowed) ") as refused:
        load(group)
    assert "canary" not in str(refused.value)


@pytest.mark.parametrize("url", ["http://canary.example", "https://canary.example:8480"])
def test_a_public_address_that_telegram_cannot_call_is_refused_only_with_a_bot(monkeypatch, url):
    monkeypatch.setenv("SAYSO_PUBLIC_URL", url)
    assert load(WebhookSettings).public_url == url
    monkeypatch.setenv("SAYSO_TELEGRAM_TOKEN", "123:ABC")
    with pytest.raises(PlainError, match=r"^SAYSO_PUBLIC_URL must be HTTPS") as refused:
        load(WebhookSettings)
    assert "canary" not in str(refused.value)


@pytest.mark.parametrize("content", ["abc.123\n", '\ufeff{"apiKey": "abc.123"}'])
def test_a_secret_can_come_from_a_file(monkeypatch, tmp_path, content):
    (tmp_path / "key").write_text(content)
    monkeypatch.setenv("SAYSO_MODEL_API_KEY_FILE", str(tmp_path / "key"))
    assert load(ModelSettings).model_api_key.get_secret_value() == "abc.123"


def test_structured_settings_are_read_from_the_environment(monkeypatch):
    monkeypatch.setenv("SAYSO_MODEL_EXTRA_FIELDS", '{"max_tokens": 100}')
    assert load(ModelSettings).model_extra_fields == {"max_tokens": 100}


def test_an_empty_key_file_does_not_fall_back_to_the_interpreter(monkeypatch, tmp_path):
    (tmp_path / "key").write_text("\n")
    monkeypatch.setenv("SAYSO_MODEL_API_KEY_FILE", str(tmp_path / "key"))
    with pytest.raises(PlainError, match="SAYSO_MODEL_API_KEY"):
        load(ModelSettings)


def test_dot_env_is_read_as_windows_saves_it(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path(".env").write_bytes(
        b'\xef\xbb\xbfSAYSO_PORT=9000\r\n\r\nexport SAYSO_TIMEZONE="Asia/Tokyo"\r\nSAYSO_HOST=\r\n'
    )
    loaded = load(CoreSettings)
    assert (loaded.port, loaded.timezone, loaded.host) == (9000, "Asia/Tokyo", "127.0.0.1")


def test_the_manual_is_what_the_code_generates():
    assert (Path(__file__).parents[2] / "docs" / "settings.md").read_text() == settings_page()
