"""A built-in plugin's settings come from the environment, by the names in its own settings model."""

import pytest

from sayso_cli.settings.checks import check_settings, misspelt_settings
from sayso_plugins import typefully
from sayso_shared.errors import PlainError
from sayso_shared.plugin_host.built_in_settings import load_all_secrets, load_secrets, load_settings


@pytest.fixture
def given(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def give(**settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"SAYSO_TYPEFULLY_{name.upper()}", str(value))

    return give


def test_plain_settings_are_loaded_without_touching_the_secret(given):
    given(accounts="work=45, @Zoe\u0308 L = 46,", url="http://127.0.0.1:1/v2/", api_key_file="missing")
    assert load_settings(typefully.plugin) == {"url": "http://127.0.0.1:1/v2", "accounts": {"work": 45, "Zoë L": 46}}


def test_a_secret_can_come_from_a_file_that_the_env_file_names(given, tmp_path):
    assert load_secrets(typefully.plugin) == {}
    (tmp_path / "key").write_text("abc\n")
    (tmp_path / ".env").write_text("SAYSO_TYPEFULLY_API_KEY_FILE=key\n")
    assert load_all_secrets()["typefully"] == {"api_key": "abc"}


@pytest.mark.parametrize(
    ("settings", "refusal"),
    [
        ({"accounts": "canary"}, "ACCOUNTS must be name=social_set_id, comma separated, with each name once."),
        ({"accounts": "work=45"}, "ACCOUNTS needs SAYSO_TYPEFULLY_API_KEY."),
        ({"url": "http://canary.example/v2"}, "URL must be HTTPS, unless it is on this machine."),
        ({"url": "canary"}, "URL must be an address that starts with https:// or http://."),
        ({"api_key": "two canary"}, "API_KEY must be a key, without spaces."),
        ({"api_key_file": "canary"}, "API_KEY_FILE must name a readable text file."),
    ],
)
def test_a_bad_value_is_named_and_never_quoted(given, settings, refusal):
    given(**settings)
    with pytest.raises(PlainError) as refused:
        check_settings()
    assert str(refused.value) == f"SAYSO_TYPEFULLY_{refusal}"


def test_a_misspelt_name_is_reported(given):
    given(acounts="work=45", api_key_file="key")
    assert [sentence for sentence in misspelt_settings() if "TYPEFULLY" in sentence] == [
        "SAYSO_TYPEFULLY_ACOUNTS is not a setting; did you mean SAYSO_TYPEFULLY_ACCOUNTS?"
    ]
