"""The rules for an installed plugin's settings. No error here quotes a value, since it may be a secret."""

import shlex
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

import orjson
from pydantic import TypeAdapter, ValidationError

from sayso.manifest import Manifest
from sayso_shared.errors import PlainError
from sayso_shared.settings.values import HttpUrl, private_enough
from sayso_shared.text import storable

Values = Mapping[str, Any]
KINDS = {
    "integer": "a whole number",
    "number": "a number, such as 1200 or 12.5",
    "string": "a text",
    "boolean": "true or false",
    "array": 'a list in JSON, such as ["a", "b"]',
}
RULES = {
    "enum": "must be one of {}",
    "minimum": "must be at least {}",
    "maximum": "must be at most {}",
    "exclusiveMinimum": "must be more than {}",
    "exclusiveMaximum": "must be less than {}",
    "minItems": "must have {} or more items",
    "maxLength": "must have at most {} characters",
}


def of_account(manifest: Manifest) -> Manifest:
    """Return the manifest with a person's account in place of its settings, so that the same rules apply to that."""
    return replace(manifest, settings_schema=manifest.account_schema)


def secret_names(manifest: Manifest) -> set[str]:
    return {name for name, schema in manifest.settings_fields.items() if schema.get("writeOnly")}


def with_defaults(manifest: Manifest, given: Values) -> dict[str, Any]:
    """Return the given settings and the defaults of the others, without the secret ones."""
    defaults = {name: schema["default"] for name, schema in manifest.settings_fields.items() if "default" in schema}
    secret = secret_names(manifest)
    return {name: value for name, value in {**defaults, **given}.items() if name not in secret}


def missing(manifest: Manifest, settings: Values, given_secrets: Collection[str]) -> list[str]:
    """Return the names of the settings that are not given, and without which some of the plugin cannot work."""
    needed = {
        *(manifest.settings_schema or {}).get("required", []),
        *(api.url_setting for api in manifest.apis if not api.url),
        *(api.secret for api in manifest.apis),
        *(server.secret for server in manifest.mcp_servers),
        *(action.requires for action in manifest.actions),
    } - set(given_secrets)
    return [name for name in manifest.settings_fields if name in needed and settings.get(name) in (None, "")]


def from_text(schema: Values, text: str) -> Any:
    """Return the value that an admin means by this text: a string as it is, and anything else read as JSON.

    What is not JSON is returned as text, for the schema to refuse. A secret loses the white space around it, which
    comes along with a paste and which nobody can see in a masked field.
    """
    if schema.get("writeOnly"):
        text = text.strip()
    try:
        return text if schema.get("type") == "string" else orjson.loads(text)
    except orjson.JSONDecodeError:
        return text


def schema_fault(schema: Values, value: Any) -> str | None:
    """Return why the value does not fit the schema, or None if it does."""
    from sayso_shared.plugin_host.formats import validator_of  # Only installations with plugins pay for it.

    if isinstance(value, str) and storable(value) != value:
        return "must be UTF-8 text"
    errors = validator_of(schema).iter_errors(value)
    return next((word_rule(str(error.validator), error.validator_value) for error in errors), None)


def word_rule(keyword: str, argument: Any) -> str:
    """Return what one rule of a JSON Schema asks of a value, such as "must be at most 30"."""
    if keyword == "type" and (kind := KINDS.get(str(argument))):
        return f"must be {kind}"
    limit = orjson.dumps(argument).decode()
    return RULES[keyword].format(limit) if keyword in RULES else f"must fit {keyword}: {limit}"


def fault(manifest: Manifest, name: str, value: Any) -> str | None:
    """Return why this declared setting cannot have this value, or None if it can."""
    if found := schema_fault(manifest.settings_fields[name], value):
        return found
    if name in secret_names(manifest) and value == "":
        return "must not be empty"
    in_headers = {*(api.secret for api in manifest.apis), *(each.secret for each in manifest.mcp_servers if each.url)}
    if name in in_headers and not (str(value).isascii() and str(value).isprintable()):
        return "must be one line of ASCII, since it is sent in a header"
    if value and any(api.url_setting == name for api in manifest.apis):
        return _address_fault(str(value))
    return None


def fitting(manifest: Manifest, values: Values, *, secret: bool) -> dict[str, Any]:
    """Return the values that fit the manifest's secret, or else its plain, settings.

    The two kinds are kept apart so that a secret is never carried over to a setting that the plugin could read.
    """
    secrets = secret_names(manifest)
    names = secrets if secret else manifest.settings_fields.keys() - secrets
    return {n: value for n, value in values.items() if n in names and not fault(manifest, n, value)}


def check_addresses(manifest: Manifest, settings: Values) -> None:
    """Raise PlainError if an address that the plugin calls is malformed, or unsafe for a secret."""
    addresses = [url for api in manifest.apis for url in (api.url, api.address(settings))]
    for address in filter(None, [*addresses, *(server.url for server in manifest.mcp_servers)]):
        if found := _address_fault(address):
            raise PlainError(f"Each address that {manifest.id} calls {found}; ask its author to correct that.")


def destinations(manifest: Manifest, settings: Values, secret: str) -> set[str]:
    """Return the addresses and servers to which the host sends this secret."""
    apis = {api.address(settings) for api in manifest.apis if api.secret == secret}
    servers = {shlex.join([*server.command, server.url]) for server in manifest.mcp_servers if server.secret == secret}
    return (apis | servers) - {""}


def has_moved(before: set[str], after: set[str]) -> bool:
    """Return whether a secret's destinations have changed so that it must be given again.

    Losing the last destination counts, or a secret could be moved in two steps.
    """
    return bool(before) and not (after and after <= before)


def _address_fault(address: str) -> str | None:
    try:
        private_enough(TypeAdapter(HttpUrl).validate_python(address))
    except ValidationError as error:
        return error.errors()[0]["msg"].removeprefix("Value error, ")
    except ValueError as error:
        return str(error)
    if "@" in urlsplit(address).netloc or " " in address or not address.isprintable():
        return "must have no login, space or control character in it"
    return None
