"""Checks that a plugin's secrets stay with the host, and go only to the address that each is for.

They apply when a plugin is built, installed or updated. Loading one skips them, so an installed plugin goes on running.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import Any
from urllib.parse import unquote, urlsplit

from sayso.manifest import Api, Manifest
from sayso_shared.errors import PlainError
from sayso_shared.plugin_host.installed.setting_values import Values, of_account, secret_names

DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def secret_faults(manifest: Manifest, settings: Values) -> Iterator[str]:
    """Yield each way in which a secret could be shown, reach the plugin or go astray, with these settings."""
    yield from _in_settings(manifest)
    yield from _in_settings(of_account(manifest))
    for action in manifest.actions:
        if not action.server and holds_secret(action.schema):  # An MCP server's schemas are not the author's.
            yield f"its action {action.name} takes a Secret, but input is stored and shown"
    yield from _overlaps(manifest, settings)


def _in_settings(manifest: Manifest) -> Iterator[str]:
    secrets = secret_names(manifest)
    for name, schema in manifest.settings_fields.items():
        if name not in secrets and holds_secret(schema):
            yield f"its setting {name!r} has a Secret inside it, where Sayso cannot protect it"
        elif name in secrets and schema.get("default"):
            yield f"its secret {name!r} has a default, which anybody can read in the archive"
    sent = {*(api.secret for api in manifest.apis), *(server.secret for server in manifest.mcp_servers)}
    for name in sorted(sent & manifest.settings_fields.keys() - secrets):
        yield f'its setting {name!r} is sent as a secret, so write `{name}: Secret = ""`'
    for name in sorted({api.url_setting for api in manifest.apis} & secrets):
        yield f"its setting {name!r} is an address, which is shown and so cannot be a Secret"


def refuse_overlaps(manifest: Manifest, settings: Values) -> None:
    """Raise PlainError if the addresses in an admin's settings make two apis overlap."""
    if fault := next(_overlaps(manifest, settings), None):
        raise PlainError(f"{manifest.id} cannot have these settings, since {fault}.")


def holds_secret(schema: Any) -> bool:
    """Return whether the schema marks any value as a secret, at any depth."""
    if isinstance(schema, dict):
        return schema.get("writeOnly") is True or holds_secret(list(schema.values()))
    return isinstance(schema, list) and any(map(holds_secret, schema))


def _overlaps(manifest: Manifest, settings: Values) -> Iterator[str]:
    """Yield a fault for each two apis that one request could be for, unless both would send the same secret."""
    for first, second in combinations(manifest.apis, 2):
        if _credentials(first) != _credentials(second) and _overlap(first, second, settings):
            one, other = (api.url_setting or api.url for api in (first, second))
            yield (
                f"its apis at {one!r} and {other!r} overlap, so a secret could go to the wrong one: "
                "give them addresses of which neither is, or lies under, the other"
            )


def _credentials(api: Api) -> tuple[str, ...]:
    return (api.secret, api.header.lower(), api.prefix) if api.secret else ()


def _overlap(first: Api, second: Api, settings: Values) -> bool:
    if first.url_setting and first.url_setting == second.url_setting:
        return True
    one, other = (_parts(api.address(settings)) for api in (first, second))
    return bool(one and other) and all(a == b for a, b in zip(one, other, strict=False))


def _parts(address: str) -> list[str]:
    """Return an address's host and each step of its path, spelled in one way. One that is not given yet has none."""
    url = urlsplit(address)
    host = url.netloc.lower().removesuffix(DEFAULT_PORTS.get(url.scheme, ""))
    return [part for part in (host, *unquote(url.path).split("/")) if part]
