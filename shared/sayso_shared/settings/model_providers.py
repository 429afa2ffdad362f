"""The providers that `SAYSO_MODEL_PROVIDER` can name, and what each name stands for."""

import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

Api = Literal["messages", "chat-completions"]
"""A wire format: Anthropic's Messages API, or OpenAI's Chat Completions."""


@dataclass(frozen=True)
class KnownProvider:
    """A provider that Sayso can be set up for by its name alone."""

    title: str
    urls: dict[Api, str]
    """Its address for each format that Sayso uses with it. The first is the default."""
    model: str | None
    """The default model, or None if only the admin can know which models they have."""
    key_shape: str | None
    """A pattern that its keys match and no other provider's do, or None if it needs no key."""

    @property
    def api(self) -> Api:
        """The default format."""
        return next(iter(self.urls))

    @property
    def url(self) -> str:
        """The default address."""
        return self.urls[self.api]


PROVIDERS = {
    "zai": KnownProvider(
        "z.ai",
        {"messages": "https://api.z.ai/api/anthropic", "chat-completions": "https://api.z.ai/api/paas/v4"},
        "glm-5.2",
        r"[0-9a-f]{32}\.[A-Za-z0-9]{16}",
    ),
    "anthropic": KnownProvider("Anthropic", {"messages": "https://api.anthropic.com"}, "claude-haiku-4-5", "sk-ant-.+"),
    "openai": KnownProvider(
        "OpenAI",
        {"chat-completions": "https://api.openai.com/v1"},
        "gpt-5.4-mini",
        "sk-(proj|svcacct)-.+|sk-[A-Za-z0-9]{48}",
    ),
    "openrouter": KnownProvider("OpenRouter", {"chat-completions": "https://openrouter.ai/api/v1"}, None, "sk-or-.+"),
    "gemini": KnownProvider(
        "Gemini",
        {"chat-completions": "https://generativelanguage.googleapis.com/v1beta/openai"},
        "gemini-flash-latest",
        "AIza.+",
    ),
    "ollama": KnownProvider(
        "Ollama", {"chat-completions": "http://localhost:11434/v1", "messages": "http://localhost:11434"}, None, None
    ),
}
DEFAULT_PROVIDER = "zai"


@dataclass(frozen=True)
class ModelServer:
    """Where requests to a model go, and in which format."""

    provider: str | None
    """The name of the provider whose habits apply, or None for a server that Sayso does not know."""
    api: Api
    url: str
    model: str


def provider_name(typed: str) -> str:
    """Return a provider's name as `PROVIDERS` has it, from any spelling such as "Z.ai"."""
    if (name := re.sub(r"[\s._-]", "", typed.lower())) not in PROVIDERS:
        raise ValueError(f"must be one of {', '.join(PROVIDERS)}; for another server, set SAYSO_MODEL_URL instead")
    return name


def api_name(typed: str) -> str:
    """Return a format's name as `Api` has it, from any spelling such as "Chat_Completions"."""
    return re.sub(r"[\s_/]", "-", typed.strip().lower())


def is_same_site(url: str, other: str) -> bool:
    """Return whether two addresses have the same scheme and host."""
    first, second = urlsplit(url), urlsplit(other)
    return (first.scheme, first.hostname) == (second.scheme, second.hostname)


def provider_at(url: str) -> str | None:
    """Return the name of the provider that has this address on the internet. Anything may listen on a local one."""
    hosted = (name for name, known in PROVIDERS.items() if known.url.startswith("https:"))
    return next((name for name in hosted if is_same_site(url, PROVIDERS[name].url)), None)


def issuer_of(key: str) -> str | None:
    """Return the name of the provider whose keys look like this one."""
    shapes = {name: known.key_shape for name, known in PROVIDERS.items() if known.key_shape}
    return next((name for name, shape in shapes.items() if re.fullmatch(shape, key)), None)
