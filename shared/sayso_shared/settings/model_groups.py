"""The settings of the language model, and of the services that read voice notes and photos."""

from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator
from pydantic_settings import NoDecode

from sayso_shared.settings.groups import SettingsGroup
from sayso_shared.settings.model_providers import (
    DEFAULT_PROVIDER,
    PROVIDERS,
    Api,
    KnownProvider,
    ModelServer,
    api_name,
    is_same_site,
    issuer_of,
    provider_at,
    provider_name,
)
from sayso_shared.settings.tokens import Limits
from sayso_shared.settings.values import (
    ApiKey,
    HttpUrl,
    Names,
    from_json,
    language_code,
)

VOICE_URL = "https://api.groq.com/openai/v1"
VISION_URL = PROVIDERS["zai"].urls["chat-completions"]


class ModelSettings(SettingsGroup):
    """The language model. With no provider, key or address, the built-in interpreter answers."""

    model_provider: Annotated[str, AfterValidator(provider_name)] | None = None
    """`zai`, `anthropic`, `openai`, `openrouter`, `gemini` or `ollama`. Default: `zai`"""
    model_api_key: ApiKey | None = None
    """The bare key, or `{"apiKey": "..."}`. Ollama needs none."""
    model_api_key_file: Path | None = None
    model_url: HttpUrl | None = None
    """The address of another server. Default: the provider's"""
    model_api: Annotated[Api, BeforeValidator(api_name)] | None = None
    """The server's format: `messages` (Anthropic's) or `chat-completions` (OpenAI's). Default: the provider's"""
    model_name: str | None = None
    """The model's name. Default: the provider's, `glm-5.2` at z.ai"""
    model_timeout: float = Field(default=20, gt=0, le=240)
    """Seconds for one whole call, at most 240."""
    model_concurrency: int = Field(default=4, ge=1)
    """Calls in flight for each runtime worker. Further turns wait."""
    model_allowed_hosts: Names = Field(default_factory=list)
    """Other hosts for the model, voice and photos, comma separated. Plain HTTP works only for these."""
    model_extra_fields: Annotated[dict[str, Any], NoDecode, BeforeValidator(from_json)] = Field(default_factory=dict)
    """A JSON object added to each request. A null removes one of Sayso's own extra fields."""
    model_input_tokens: int = Field(default=Limits.total, ge=4096)
    """The most tokens in a request, at three bytes to a token. The four limits on its parts must fit in it."""
    model_output_tokens: int = Field(default=Limits.output, ge=256)
    """The most tokens in a response, reasoning included."""
    model_history_tokens: int | None = Field(default=None, ge=256)
    """The most tokens of recent messages in a request. Default: half of the input"""
    model_summary_tokens: int | None = Field(default=None, ge=64)
    """The most tokens of older messages, which are shortened. Default: an eighth of the input"""
    model_excerpt_tokens: int | None = Field(default=None, ge=256)
    """The most tokens of forwards, saved todos and what Sayso has shown. Default: a quarter of the input"""
    model_draft_tokens: int | None = Field(default=None, ge=64)
    """The most tokens of open drafts. Default: 1/32 of the input"""
    encoder_folder: Annotated[Path, AfterValidator(Path.expanduser)] | None = None
    """A folder with the built-in interpreter's sentence encoder. Default: fetched once into your cache"""

    @model_validator(mode="after")
    def _check_token_limits(self) -> Self:
        if (limits := self.token_limits).parts > limits.total:
            raise ValueError(
                f"SAYSO_MODEL_INPUT_TOKENS is {limits.total}, but the limits on history, summary, excerpts and drafts"
                f" add up to {limits.parts}; raise it, or lower one of those"
            )
        return self

    @property
    def token_limits(self) -> Limits:
        return Limits.within(
            self.model_input_tokens,
            self.model_output_tokens,
            summary=self.model_summary_tokens,
            events=self.model_history_tokens,
            excerpts=self.model_excerpt_tokens,
            drafts=self.model_draft_tokens,
        )

    @property
    def has_model(self) -> bool:
        """Whether a model answers, and not the built-in interpreter."""
        return bool(self.model_api_key or not self._known.key_shape)

    @property
    def model_server(self) -> ModelServer:
        """The model's server, with the provider's defaults for whatever is not set."""
        api = self.model_api or self._known.api
        url = self.model_url or self._known.urls[api]
        return ModelServer(
            self.model_provider or provider_at(url), api, url, self.model_name or self._known.model or ""
        )

    @property
    def model_key(self) -> str | None:
        """The key to send. One that is left over from another provider does not go to a local one that needs none."""
        if not self.model_api_key:
            return None
        key = self.model_api_key.get_secret_value()
        return key if self._known.key_shape or (self.model_url and not issuer_of(key)) else None

    @property
    def _known(self) -> KnownProvider:
        return PROVIDERS[self.model_provider or DEFAULT_PROVIDER]

    @model_validator(mode="after")
    def _provider_is_usable(self) -> Self:
        name = self.model_provider or DEFAULT_PROVIDER
        if self.model_url:
            self.check_host("SAYSO_MODEL_URL", self.model_url, default=self._known.url)
            if not self.has_model:
                raise ValueError("SAYSO_MODEL_URL needs SAYSO_MODEL_API_KEY; any word does if the server checks none")
        elif self.model_api and self.model_api not in self._known.urls:
            raise ValueError(f"SAYSO_MODEL_API must be {self._known.api} for {self._known.title}, or be left out")
        receiver, issuer = provider_at(self.model_server.url), issuer_of(self.model_key or "")
        if receiver and issuer not in (None, receiver):
            raise ValueError(
                f"SAYSO_MODEL_API_KEY is not allowed to go to {PROVIDERS[receiver].title}, since it looks like "
                f"another's; set SAYSO_MODEL_PROVIDER={issuer} with no SAYSO_MODEL_URL, or change the key"
            )
        if name != DEFAULT_PROVIDER and not self.has_model:
            raise ValueError(f"SAYSO_MODEL_PROVIDER needs SAYSO_MODEL_API_KEY for {self._known.title}")
        if not self.model_server.model:
            raise ValueError(f"SAYSO_MODEL_PROVIDER needs SAYSO_MODEL_NAME for {self._known.title}")
        return self

    def check_host(self, setting: str, url: str, default: str) -> None:
        """Refuse an address unless it is the default's, the provider's or allowed, since people's words go to it."""
        host, provider_url = urlsplit(url).hostname, self._known.url if self.model_provider else default
        if not (is_same_site(url, default) or is_same_site(url, provider_url) or host in self.model_allowed_hosts):
            raise ValueError(f"{setting} is not allowed until you add {host} to SAYSO_MODEL_ALLOWED_HOSTS")


class MediaSettings(ModelSettings):
    """The services that read voice notes and photos. Each is off until it has a key."""

    voice_api_key: ApiKey | None = None
    """The key that turns voice notes on."""
    voice_api_key_file: Path | None = None
    voice_url: HttpUrl = VOICE_URL
    """A server with `/audio/transcriptions`."""
    voice_model: str = "whisper-large-v3"
    """The model that transcribes voice notes."""
    voice_language: Annotated[str, AfterValidator(language_code)] | None = None
    """The spoken language, as two letters. Default: detected"""
    vision_api_key: ApiKey | None = None
    """The key that turns photos on. For z.ai, a Standard key."""
    vision_api_key_file: Path | None = None
    vision_url: HttpUrl = VISION_URL
    """A server with `/chat/completions`."""
    vision_model: str = "glm-4.6v"
    """The model that reads photos."""

    @property
    def vision_server(self) -> ModelServer:
        """The server that reads photos. On the model's own host and port, it is taken to be the same provider's."""
        is_shared = urlsplit(self.vision_url).netloc == urlsplit(self.model_server.url).netloc
        provider = provider_at(self.vision_url) or (self.model_provider if is_shared else None)
        return ModelServer(provider, "chat-completions", self.vision_url, self.vision_model)

    @model_validator(mode="after")
    def _hosts_are_allowed(self) -> Self:
        self.check_host("SAYSO_VOICE_URL", self.voice_url, default=VOICE_URL)
        self.check_host("SAYSO_VISION_URL", self.vision_url, default=VISION_URL)
        return self

    @model_validator(mode="after")
    def _keys_go_to_their_issuers(self) -> Self:
        """Refuse to send a key to a service's default address if it is plainly another provider's."""
        for service, key, url in ("voice", self.voice_api_key, VOICE_URL), ("vision", self.vision_api_key, VISION_URL):
            if key and f"{service}_url" not in self.model_fields_set:
                issuer = issuer_of(key.get_secret_value()) or (
                    self.model_provider if key == self.model_api_key else None
                )
                if issuer not in (None, provider_at(url)):
                    prefix = f"SAYSO_{service.upper()}"
                    raise ValueError(
                        f"{prefix}_API_KEY is not allowed to go to {urlsplit(url).hostname}, since it looks like "
                        f"another's; set {prefix}_URL and {prefix}_MODEL, or change the key"
                    )
        return self
