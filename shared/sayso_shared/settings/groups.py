"""Settings, from the environment or `.env`. They come in groups, so that a service loads only its own secrets."""

import hashlib
import hmac
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar, cast
from urllib.parse import urlsplit

import platformdirs
from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, SettingsConfigDict

from sayso_shared.errors import PlainError
from sayso_shared.settings.env_file import read_env_file
from sayso_shared.settings.values import (
    HttpUrl,
    Names,
    Port,
    address,
    from_passwords,
    known_zone,
    shaped,
)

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
        defer_build=True,  # A command loads one or two of the groups.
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
    """Where Telegram and calendar apps reach the ingress. Without it, Sayso polls Telegram."""
    user_messages_per_minute: int = Field(default=30, ge=0)
    """The most messages that one person may send in a minute. 0 is no limit."""
    agent_requests_per_minute: int = Field(default=60, ge=0)
    """The most new requests, reads included, that one agent may make, or have refused, in a minute. 0 is no limit."""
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
        # With no bot, only calendar apps and agents use the address, and they can call any.
        if self.telegram_token and self.public_url and self.telegram_api_url == TELEGRAM_URL:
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


G = TypeVar("G", bound=SettingsGroup)
PLAINER = {
    "bool_parsing": "must be true or false",
    "int_parsing": "must be a whole number",
    "float_parsing": "must be a number, such as 20 or 0.5",
}


_kept: dict[type[SettingsGroup], SettingsGroup] = {}


def keep(groups: Iterable[type[SettingsGroup]]) -> None:
    """Read these groups for the last time. In this process and its forks, `load` then returns what was read."""
    _kept.update({group: load(group) for group in groups})


def load(group: type[G], **trying: Any) -> G:
    """Read a group from `trying`, else the environment, else `.env`. A PlainError names a bad setting, unquoted."""
    if group in _kept and not trying:
        return cast(G, _kept[group])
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
