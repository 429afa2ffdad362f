"""The kinds of value that a setting can have. A refusal says what is wanted, and never quotes the value."""

import json
import re
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr
from pydantic_settings import NoDecode

from sayso_shared.people.zones import describe_wanted, find_zone

LOOPBACK = ("127.0.0.1", "::1", "localhost")


def address(*schemes: str) -> AfterValidator:
    """Return a validator for an address with one of these schemes. It strips a last slash, except from a secret."""

    def check(value: Any) -> Any:
        text = value.get_secret_value() if isinstance(value, SecretStr) else value
        try:
            parts = urlsplit(text)
            parts.port  # noqa: B018 - raises if the port is not a number
        except ValueError:
            raise ValueError("must be a well-formed address") from None
        if parts.scheme not in schemes or (parts.scheme.startswith("http") and not parts.hostname):
            raise ValueError("must be an address that starts with " + " or ".join(f"{s}://" for s in schemes))
        # Postgres's client would take the rest of the password for a host name, and look it up.
        if parts.scheme.startswith("postgres") and parts.netloc.count("@") > 1:
            raise ValueError("must have %40 for each @ in its user name or password")
        return value if isinstance(value, SecretStr) else value.rstrip("/")

    return AfterValidator(check)


def shaped(pattern: str, advice: str) -> AfterValidator:
    """Return a validator that refuses, with this advice, a secret that does not match the pattern."""

    def check(value: SecretStr) -> SecretStr:
        if not re.fullmatch(pattern, value.get_secret_value()):
            raise ValueError(advice)
        return value

    return AfterValidator(check)


def known_zone(name: str) -> str:
    """Return the time zone that has this name, or that this big city lies in."""
    if zone := find_zone(name):
        return zone
    raise ValueError(f"must be {describe_wanted(name)}")


def from_list(value: Any) -> Any:
    """Return the parts of comma-separated text, in lower case."""
    return [part.strip().lower() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def from_json(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        raise ValueError('must be a JSON object, such as {"temperature": 0}') from None


def language_code(code: str) -> str:
    if not re.fullmatch("[A-Za-z]{2}", code):
        raise ValueError("must be two letters, such as en")
    return code.lower()


def bare_key(value: Any) -> Any:
    """Return the key itself, also from {"apiKey": "..."}, which is how z.ai's own tools keep it."""
    if not (isinstance(value, str) and value.startswith("{")):
        return value
    try:
        return json.loads(value)["apiKey"] or ""
    except (ValueError, KeyError):
        raise ValueError('must be the bare key or {"apiKey": "..."}') from None


def from_passwords(value: str) -> dict[str, str]:
    """Return the passwords, by service, from text such as "web=abc,runtime=def"."""
    pairs = [
        re.fullmatch(r"\s*(ingress|runtime|executor|notifier|web|flower)=([!-~]+)\s*", part)
        for part in value.split(",")
    ]
    if not all(pairs):
        raise ValueError("must be service=password, comma separated")
    return {pair[1]: pair[2] for pair in pairs if pair}


def private_enough(url: str) -> str:
    """Return the address if a secret may be sent to it: over HTTPS, or within this machine."""
    parts = urlsplit(url)
    if parts.scheme != "https" and (parts.scheme, parts.hostname) not in {("http", host) for host in LOOPBACK}:
        raise ValueError("must be HTTPS, unless it is on this machine")
    return url


HttpUrl = Annotated[str, address("https", "http")]
Port = Annotated[int, Field(ge=1, le=65535)]
Names = Annotated[list[str], NoDecode, BeforeValidator(from_list)]
ApiKey = Annotated[SecretStr, BeforeValidator(bare_key), shaped(r"[!-~]+", "must be a key, without spaces")]
