"""A provider's name sets it up, its key goes to nobody else, and `doctor` and `init` help with the rest."""

import io
import sys
from pathlib import Path

import pytest

from sayso_cli.doctor.findings import Finding, fault
from sayso_cli.doctor.model_server import check_model
from sayso_cli.setup.model import ask_for_model
from sayso_shared.errors import PlainError
from sayso_shared.settings.env_file import read_env_file
from sayso_shared.settings.groups import load
from sayso_shared.settings.model_groups import MediaSettings, ModelSettings
from sayso_shared.settings.model_providers import ModelServer
from tests.fakes import FakeChatModel, FakeModel

CHAT = "chat-completions"


@pytest.fixture
def configure(monkeypatch, tmp_path):
    """Write a .env from words such as "model_name=x", and load it."""
    monkeypatch.chdir(tmp_path)

    def run(words):
        pairs = (word.partition("=") for word in words.split())
        Path(".env").write_text("".join(f"SAYSO_{name.upper()}={value}\n" for name, _, value in pairs))
        return load(MediaSettings)

    return run


@pytest.mark.parametrize(
    ("words", "server"),
    [
        ("", ("zai", "messages", "https://api.z.ai/api/anthropic", "glm-5.2")),
        ("model_provider=Z.AI model_api=Chat_Completions", ("zai", CHAT, "https://api.z.ai/api/paas/v4", "glm-5.2")),
        ("model_provider=Anthropic", ("anthropic", "messages", "https://api.anthropic.com", "claude-haiku-4-5")),
        ("model_provider=OpenAI", ("openai", CHAT, "https://api.openai.com/v1", "gpt-5.4-mini")),
        ("model_provider=openrouter model_name=m", ("openrouter", CHAT, "https://openrouter.ai/api/v1", "m")),
        (
            "model_provider=gemini model_name=m",
            ("gemini", CHAT, "https://generativelanguage.googleapis.com/v1beta/openai", "m"),
        ),
        ("model_provider=ollama model_name=m", ("ollama", CHAT, "http://localhost:11434/v1", "m")),
        (
            "model_url=http://localhost:11434 model_allowed_hosts=localhost",
            (None, "messages", "http://localhost:11434", "glm-5.2"),
        ),
    ],
)
def test_a_name_sets_the_format_the_address_and_the_model(configure, words, server):
    assert configure(f"model_api_key=k {words}").model_server == ModelServer(*server)


def test_ollama_needs_no_key_and_gets_none_that_was_left_over(configure):
    assert configure("model_provider=ollama model_name=m").has_model
    assert configure("model_provider=ollama model_name=m model_api_key=sk-ant-old").model_key is None
    elsewhere = "model_provider=ollama model_name=m model_url=http://localhost:1/v1"
    assert configure(f"{elsewhere} model_api_key=sk-ant-old").model_key is None
    assert configure(f"{elsewhere} model_api_key=for-its-gateway").model_key == "for-its-gateway"
    assert not configure("model_provider=zai").has_model


@pytest.mark.parametrize(
    ("words", "told"),
    [
        ("model_provider=canary", "SAYSO_MODEL_PROVIDER must be one of zai, anthropic"),
        ("model_api=canary", "SAYSO_MODEL_API must be 'messages' or 'chat-completions'"),
        ("model_provider=openai", "needs SAYSO_MODEL_API_KEY"),
        ("model_provider=ollama", "needs SAYSO_MODEL_NAME"),
        ("model_provider=openai model_api_key=k model_api=messages", "must be chat-completions for OpenAI"),
        ("model_provider=openai model_api_key=k model_url=https://api.z.ai/x", "add api.z.ai to"),
        ("model_provider=openai model_api_key=k model_url=http://api.openai.com", "add api.openai.com to"),
        ("model_api_key=sk-ant-canary", "set SAYSO_MODEL_PROVIDER=anthropic"),
        ("model_provider=openai model_api_key=sk-or-canary", "set SAYSO_MODEL_PROVIDER=openrouter"),
        ("model_url=https://api.z.ai/api/anthropic model_api_key=sk-ant-canary", "not allowed to go to z.ai"),
        ("vision_api_key=sk-proj-canary", "set SAYSO_VISION_URL"),
        ("model_provider=gemini model_api_key=canary vision_api_key=canary", "set SAYSO_VISION_URL"),
        ("model_provider=openai model_api_key=canary voice_api_key=canary", "set SAYSO_VOICE_URL"),
    ],
)
def test_a_set_up_that_cannot_work_or_would_give_a_key_away_is_refused(configure, words, told):
    with pytest.raises(PlainError, match=told) as refused:
        configure(words)
    assert "canary" not in str(refused.value)


def test_the_provider_can_read_photos_too_and_groq_still_hears_voice_notes(configure):
    keys = "model_api_key=sk-proj-k vision_api_key=sk-proj-k voice_api_key=gsk_k"
    settings = configure(f"model_provider=openai {keys} vision_url=https://api.openai.com/v1")
    assert settings.vision_server.provider == "openai"


@pytest.mark.parametrize(
    ("fake", "api", "path", "advice"),
    [
        (FakeChatModel, None, "/v1", "Chat Completions; set SAYSO_MODEL_API=chat-completions."),
        (FakeChatModel, None, "", "Chat Completions; set SAYSO_MODEL_API=chat-completions and SAYSO_MODEL_URL={}/v1."),
        (FakeChatModel, CHAT, "", "Chat Completions; set SAYSO_MODEL_URL={}/v1."),
        (FakeModel, CHAT, "/v1", "Messages; set SAYSO_MODEL_API=messages."),
    ],
)
def test_the_doctor_finds_which_format_a_server_speaks(fake, api, path, advice):
    with fake() as server:
        reached = {"model_url": server.url + path, "model_api": api, "model_allowed_hosts": "127.0.0.1"}
        finding = check_model(ModelSettings(model_api_key=server.key, **reached))
        assert finding.is_fault
        assert finding.text.endswith(advice.format(server.url))
        assert "SAYSO_MODEL_API_KEY" in check_model(ModelSettings(model_api_key="wrong", **reached)).text


def test_init_changes_provider_only_once_it_answers_and_never_gives_it_the_old_key(configure, monkeypatch):
    tried = []

    def check(settings):
        tried.append((settings.model_server.provider, settings.model_key, settings.model_server.model))
        return fault("Model", "No.") if settings.model_key == "bad" else Finding("Model", "Yes.")

    def type_in(*answers):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{answer}\n" for answer in answers)))
        ask_for_model()
        return {name.removeprefix("SAYSO_MODEL_"): value for name, value in read_env_file().items() if value}

    monkeypatch.setattr("sayso_cli.setup.model.check_model", check)
    configure("model_api_key=old model_name=glm-5.3")
    assert type_in("chatgpt", "OpenAI", "bad", "openai", "") == {"API_KEY": "old", "NAME": "glm-5.3"}
    assert type_in("OpenAI", "new") == {"PROVIDER": "openai", "API_KEY": "new"}
    assert type_in("ollama", "qwen3") == {"PROVIDER": "ollama", "NAME": "qwen3"}
    assert tried == [("openai", "bad", "gpt-5.4-mini"), ("openai", "new", "gpt-5.4-mini"), ("ollama", None, "qwen3")]


def test_init_does_not_try_a_new_providers_key_at_an_old_address_in_the_environment(configure, monkeypatch, capsys):
    configure("model_api_key=old model_allowed_hosts=localhost")
    monkeypatch.setenv("SAYSO_MODEL_URL", "http://localhost:1")
    monkeypatch.setattr("sayso_cli.setup.model.check_model", lambda tried: Finding("Model", tried.model_server.url))
    monkeypatch.setattr(sys, "stdin", io.StringIO("openai\nnew\n"))
    ask_for_model()
    assert "Model: https://api.openai.com/v1\nUnset SAYSO_MODEL_URL" in capsys.readouterr().out
