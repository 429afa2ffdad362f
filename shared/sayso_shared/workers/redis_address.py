"""Redis's address, read once. redis-py and kombu would each read its options in their own way."""

from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urlsplit

import redis
from redis.connection import parse_url

from sayso_shared.errors import PlainError

PLACE = {"host", "port", "path", "db", "username", "password"}
TLS_OPTIONS = {"ssl_ca_certs", "ssl_certfile", "ssl_keyfile", "ssl_cert_reqs", "ssl_check_hostname"}


@dataclass(frozen=True)
class RedisAddress:
    """Where Redis is, and how to sign in. With a `path` it is a socket, and `host` and `port` are not used."""

    host: str = "localhost"
    port: int = 6379
    path: str | None = None
    db: int = 0
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    tls: dict[str, Any] | None = None
    """The `ssl_` options of redis-py, or None for a plain connection."""

    @classmethod
    def parse(cls, url: str) -> "RedisAddress":
        """Return the address, or raise a PlainError that says what is wanted and quotes none of it."""
        try:
            parts, options = urlsplit(url), parse_url(url)  # type: ignore[no-untyped-call]
        except ValueError:
            raise PlainError("SAYSO_REDIS_URL must be a well-formed address.") from None
        options.pop("connection_class", None)
        if parts.scheme == "unix" and "path" not in options:
            raise PlainError("SAYSO_REDIS_URL must name its socket, as in unix:///run/redis.sock.")
        if parts.scheme != "unix" and parts.path.strip("/") and not parts.path.strip("/").isdecimal():
            raise PlainError("SAYSO_REDIS_URL must give its database as a number, as in redis://host/0.")
        tls = _checked_tls(options) if parts.scheme == "rediss" else None
        if options.keys() - PLACE:
            known = ", ".join(sorted(TLS_OPTIONS))
            raise PlainError(f"SAYSO_REDIS_URL takes only db, username, password and, with rediss://, {known}.")
        return cls(**options, tls=tls)

    @property
    def broker_url(self) -> str:
        """The address in the one form that kombu reads as we do. kombu is given `tls` separately."""
        username, password = (quote(part or "", safe="") for part in (self.username, self.password))
        login = f"{username}:{password}@" if username or password else ""
        if self.path:
            return f"redis+socket://{login}{quote(self.path)}?virtual_host={self.db}"
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'rediss' if self.tls else 'redis'}://{login}{host}:{self.port}/{self.db}"

    def client_options(self, seconds: float) -> dict[str, Any]:
        """Return the arguments for a redis-py client that makes one try, of so many seconds."""
        options = {name: getattr(self, name) for name in PLACE - {"path"}} | (self.tls or {})
        options |= {"unix_socket_path": self.path, "ssl": bool(self.tls)}
        return options | {"socket_timeout": seconds, "socket_connect_timeout": seconds, "retry": None}

    def new_connection(self, seconds: float) -> Any:
        """Return a bare connection, not yet open. A client's pool and retries cost more than a command itself."""
        return redis.Redis(**self.client_options(seconds)).connection_pool.make_connection()

    def responds(self, seconds: float) -> bool:
        """Return whether Redis takes the login and responds within that time."""
        try:
            with redis.Redis(**self.client_options(seconds)) as client:
                return bool(client.ping())
        except redis.RedisError:
            return False


def _checked_tls(options: dict[str, Any]) -> dict[str, Any]:
    """Take the TLS options out of `options`, and return them with both checks on unless they are turned off."""
    tls = {"ssl_cert_reqs": "required", "ssl_check_hostname": True}
    tls |= {name: options.pop(name) for name in TLS_OPTIONS & options.keys()}
    if tls["ssl_cert_reqs"] not in ("required", "optional", "none"):
        raise PlainError("SAYSO_REDIS_URL must have ssl_cert_reqs=required, or none.")
    return tls
