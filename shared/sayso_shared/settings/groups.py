"""Settings, from the environment or `.env`. They come in groups, so that a service loads only its own secrets."""

import hashlib
import hmac
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar
from urllib.parse import urlsplit

import platformdirs
from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, SettingsConfigDict

from sayso_shared.errors import PlainError
from sayso_shared.settings.env_file import read_env_file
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
    Port,
    address,
    from_json,
    from_passwords,
    known_zone,
    language_code,
    shaped,
)

VOICE_URL = "https://api.groq.com/openai/v1"
VISION_URL = PROVIDERS["zai"].urls["chat-completions"]
TELEGRAM_URL = "https://api.telegram.org"


def local_address(host: str, port: int) -> str:
    """Return the address at which this machine reaches a server that listens on this host and port."""
    host = "127.0.0.1" if host in ("0.0.0.0", "::") else host
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


class SettingsGroup(BaseSettings):
    """Settings that are loaded together. A secret `x` has a twin `x_file`, which names a file that holds it."""

    model_config = SettingsConfigDict(
        env_prefix="SAYSO_",
        env_ignore_empty=True,
        extra="ignore",
        hide_input_in_errors=True,
        protected_namespaces=(),
    )

    @model_validator(mode="before")
    @classmethod
    def _read_secret_files(cls, values: dict[str, Any]) -> dict[str, Any]:
        for twin in [name for name in cls.model_fields if name.endswith("_file") and values.get(name)]:
            secret = twin.removesuffix("_file")
            if values.get(secret):
                raise ValueError(f"Set SAYSO_{secret.upper()} or SAYSO_{twin.upper()}, not both")
            try:
                values[secret] = Path(values[twin]).expanduser().read_text(encoding="utf-8-sig").strip()
            except (OSError, UnicodeError):
                raise ValueError(f"SAYSO_{twin.upper()} must name a readable text file") from None
        return values


class CoreSettings(SettingsGroup):
    """The settings that every service and command needs."""

    home: Annotated[Path, AfterValidator(Path.expanduser)] = Field(
        default_factory=lambda: platformdirs.user_data_path("sayso")
    )
    """The folder for the embedded stores' data, and for generated keys. Default: your user data folder"""
    database_url: Annotated[SecretStr, address("postgresql", "postgres")] | None = None
    """`postgresql://...`, version 15 or later. Default: embedded"""
    database_url_file: Path | None = None
    redis_url: Annotated[SecretStr, address("redis", "rediss", "unix")] | None = None
    """`redis://...`, `rediss://...` or `unix://...`. Default: embedded"""
    redis_url_file: Path | None = None
    host: str = "127.0.0.1"
    """Where the ingress listens."""
    port: Port = 8480
    """The ingress's port."""
    web_host: str = "127.0.0.1"
    """Where the web chat and the console listen."""
    web_port: Port = 8481
    """The port of the web chat and the console."""
    web_url: HttpUrl | None = None
    """Where browsers reach the web chat, if it is behind a proxy. Default: its host and port"""
    flower_host: str = "127.0.0.1"
    """Where Flower listens."""
    flower_port: Port = 5555
    """Flower's port."""
    public_url: HttpUrl | None = None
    """Where Telegram and calendar apps reach the ingress. Set: webhook. Unset: long polling."""
    user_messages_per_minute: int = Field(default=30, ge=0)
    """The most messages that one person may send in a minute. 0 is no limit."""
    user_tokens_per_day: int = Field(default=2_000_000, ge=0)
    """The most model tokens, input and output together, that one person may use in a day. 0 is no limit."""
    installed_plugins: bool = False
    """`true` allows installed plugins."""
    plugins_off: Names = Field(default_factory=list)
    """Plugins to turn off, comma separated: `todo`, or only for a role or channel, as `todo:web`."""
    timezone: Annotated[str, AfterValidator(known_zone)] = Field(default="Europe/Berlin", validate_default=False)
    """A new person's time zone: its name, or a big city."""
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)] = "info"
    """`debug`, `info`, `warning` or `error`."""

    @property
    def web_address(self) -> str:
        """Where a browser finds the web chat."""
        return self.web_url or local_address(self.web_host, self.web_port)

    @property
    def ingress_address(self) -> str:
        """Where a calendar app finds its feed."""
        return self.public_url or local_address(self.host, self.port)


class TelegramSettings(SettingsGroup):
    """The bot, and how fast it sends. With no token, only the web channel runs."""

    telegram_token: (
        Annotated[SecretStr, shaped(r"[0-9]{1,18}:[A-Za-z0-9_-]+", "must be a token from @BotFather, as 123:ABC")]
        | None
    ) = None
    """The bot's token, from @BotFather."""
    telegram_token_file: Path | None = None
    telegram_api_url: HttpUrl = TELEGRAM_URL
    """The Bot API's address. A local Bot API server also accepts a plain HTTP `SAYSO_PUBLIC_URL`."""
    telegram_sends_per_second: float = Field(default=30, ge=0, allow_inf_nan=False)
    """The overall pace, shared by all notifiers. 0 turns all pacing off."""
    telegram_concurrency: int = Field(default=500, ge=1)
    """Sends in flight for each notifier. Under a pace it takes at most two seconds' worth."""


class WebhookSettings(TelegramSettings):
    """How Telegram delivers messages to the ingress. With no public address, the ingress polls."""

    public_url: HttpUrl | None = None
    telegram_webhook_secret: (
        Annotated[SecretStr, shaped(r"[A-Za-z0-9_-]{1,256}", "must be 1 to 256 letters, digits, _ or -")] | None
    ) = None
    """The secret in each call from Telegram, of letters, digits, `_` and `-`. Default: derived from the token"""
    telegram_webhook_secret_file: Path | None = None

    @model_validator(mode="after")
    def _telegram_can_call(self) -> Self:
        if self.public_url and self.telegram_api_url == TELEGRAM_URL:
            parts = urlsplit(self.public_url)
            if parts.scheme != "https" or parts.port not in (None, 443, 80, 88, 8443):
                raise ValueError("SAYSO_PUBLIC_URL must be HTTPS on port 443, 80, 88 or 8443; unset it to poll instead")
        return self

    @property
    def webhook_secret(self) -> str | None:
        """The webhook's secret. Unless given, it is derived from the token, so that every ingress agrees on it."""
        if self.telegram_webhook_secret:
            return self.telegram_webhook_secret.get_secret_value()
        if self.telegram_token:
            return hmac.new(self.telegram_token.get_secret_value().encode(), b"webhook", hashlib.sha256).hexdigest()
        return None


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


class PluginSettings(CoreSettings):
    """The settings of the services that run installed plugins."""

    secret_key: Annotated[SecretStr, shaped(r".{32,}", "must be at least 32 random characters")] | None = None
    """The key, of at least 32 characters, that encrypts plugins' secret settings. Default: generated in `SAYSO_HOME`"""
    secret_key_file: Path | None = None

    def require_installed_plugins(self) -> None:
        """Raise a PlainError if installed plugins are turned off, and so none of their code may run."""
        if not self.installed_plugins:
            raise PlainError("Installed plugins are off; set SAYSO_INSTALLED_PLUGINS=true and restart Sayso.")


class MonitoringSettings(CoreSettings):
    """Access to Flower and /metrics, which ask for this password, with the user name `sayso`."""

    monitoring_password: SecretStr | None = None
    """The password, without which they listen only on loopback."""
    monitoring_password_file: Path | None = None


class MigrationSettings(CoreSettings):
    """The services' Postgres logins. `sayso migrate` gives each service that is named here one of its own."""

    login_passwords: Annotated[dict[str, SecretStr], NoDecode, BeforeValidator(from_passwords)] = Field(
        default_factory=dict, validate_default=False
    )
    """`service=password`, comma separated. Each login is named `sayso_SERVICE_login`."""
    login_passwords_file: Path | None = None


def _subgroups(group: type[SettingsGroup]) -> Iterator[type[SettingsGroup]]:
    for subgroup in group.__subclasses__():
        yield subgroup
        yield from _subgroups(subgroup)


GROUPS = list(_subgroups(SettingsGroup))
"""Every group above. Those of the built-in plugins are made later, from the plugins' own settings models."""

G = TypeVar("G", bound=SettingsGroup)
PLAINER = {
    "bool_parsing": "must be true or false",
    "int_parsing": "must be a whole number",
    "float_parsing": "must be a number, such as 20 or 0.5",
}


def load(group: type[G], **trying: Any) -> G:
    """Read a group from `trying`, else the environment, else `.env`. A PlainError names a bad setting, unquoted."""
    in_file = {name.upper(): value for name, value in read_env_file().items()}
    given: dict[str, Any] = {
        field: value for field in group.model_fields if (value := in_file.get(f"SAYSO_{field.upper()}"))
    }
    try:
        return group(**given | EnvSettingsSource(group)() | trying)
    except ValidationError as error:
        first = error.errors()[0]
        reason = PLAINER.get(first["type"], first["msg"]).removeprefix("Value error, ").replace("Input should", "must")
        name = f"SAYSO_{str(first['loc'][0]).upper()} " if first["loc"] else ""
        joint = "" if not name or reason.startswith("must") else "is not valid: "
        raise PlainError(f"{name}{joint}{reason}.") from None
