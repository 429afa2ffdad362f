"""The definition of a plugin, from which its manifest, schemas, hashes and list of access all come."""

import inspect
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import BaseModel

from sayso.actions import Account, Action, Proposal, Settings
from sayso.hashes import build_digest, schema_digest
from sayso.hooks import Command, Hook
from sayso.manifest import ActionManifest, Api, Manifest, McpServer
from sayso.stale import StaleEvent

ROLES = ("admin", "operator")
CHANNELS = ("telegram_private", "web")
METHODS = (
    *("answer", "resolve", "as_singles", "preview", "execute", "reconcile"),
    *("transform", "guard", "observe", "install", "run"),
)


@dataclass(frozen=True)
class Plugin:
    """A plugin as `define_plugin` returns it: its manifest, and the classes that the manifest describes."""

    manifest: Manifest
    schema_digest: str
    build_digest: str
    source: Path
    classes: dict[str, type[Action]]
    settings: type[Settings] | None
    account: type[Account] | None = None


def define_plugin(
    *,
    id: str,
    version: str,
    display_name: str,
    summary: str,
    instructions: str = "",
    actions: Sequence[type[Action]] = (),
    activation_hints: Sequence[str] = (),
    examples: Sequence[str] = (),
    settings: type[Settings] | None = None,
    account: type[Account] | None = None,
    apis: Sequence[Api] = (),
    hooks: Sequence[type[Hook]] = (),
    commands: Sequence[type[Command]] = (),
    programs: Sequence[str] = (),
    mcp_servers: Sequence[McpServer] = (),
    stale_on: Sequence[StaleEvent] = (),
    lowest_sayso: str = "",
    roles: Sequence[str] = ROLES,
    channels: Sequence[str] = CHANNELS,
) -> Plugin:
    """Return a plugin's definition. Assign it to `plugin` in the plugin's module, or its package's `__init__.py`.

    The model chooses a plugin by its summary and hints, and only then reads its instructions. `/help` lists examples.
    """
    lists = {"activation_hints": activation_hints, "examples": examples, "programs": programs}
    for name, value in (lists | {"stale_on": stale_on, "roles": roles, "channels": channels}).items():
        if isinstance(value, str):  # It would pass for a list of its letters.
            raise TypeError(f'{name} is a list, so write {name}=["..."].')
    for name, classes_given in {"actions": actions, "hooks": hooks, "commands": commands}.items():
        if isinstance(classes_given, type):
            raise TypeError(f"{name} is a list, so write {name}=[{classes_given.__name__}].")
    if not all(isinstance(api, Api) for api in apis):
        raise TypeError('Write apis=[Api("https://...")].')
    if settings and not (isinstance(settings, type) and issubclass(settings, Settings)):
        raise TypeError("Write class YourSettings(Settings), and pass settings=YourSettings.")
    if account and not (isinstance(account, type) and issubclass(account, Account)):
        raise TypeError("Write class YourAccount(Account), and pass account=YourAccount.")
    if not (isinstance(lowest_sayso, str) and re.fullmatch(r"([0-9]{1,4}(\.[0-9]{1,4}){1,2})?", lowest_sayso)):
        raise TypeError('lowest_sayso names a release, so write it as lowest_sayso="0.3" or "0.3.1".')
    actions = [*actions, *hooks, *commands]
    manifest = Manifest(
        id=id,
        version=version,
        display_name=display_name,
        summary=summary,
        activation_hints=list(activation_hints),
        examples=list(examples),
        instructions=inspect.cleandoc(instructions),
        roles=list(roles),
        channels=list(channels),
        actions=[_describe(action) for action in actions],
        settings_schema=_schema(settings) if settings else None,
        account_schema=_schema(account) if account else None,
        apis=list(apis),
        programs=list(programs),
        mcp_servers=list(mcp_servers),
        stale_on=list(stale_on),
        lowest_sayso=lowest_sayso,
    )
    module = Path(sys._getframe(1).f_code.co_filename)
    source = module.parent if module.name == "__init__.py" else module
    classes = {described.name: action for described, action in zip(manifest.actions, actions, strict=True)}
    return Plugin(manifest, schema_digest(manifest), build_digest(manifest, source), source, classes, settings, account)


def _describe(action: type[Action]) -> ActionManifest:
    if not isinstance(action, type):
        raise TypeError("List each action's class, without () or quotes.")
    if not issubclass(action, Action):
        raise TypeError(f"{action.__name__} is not an action, so write class {action.__name__}(Proposal), or (Read).")
    schema = _schema(action)
    described = ActionManifest(
        name=re.sub("(?<!^)(?=[A-Z])", "_", action.__name__).lower(),
        description=schema.pop("description", ""),
        effect="hook" if issubclass(action, Hook) else "command" if issubclass(action, Command) else "read",
        permission=action.permission,
        hidden=action.hidden,
        command=action.command,
        trigger=getattr(action, "trigger", None),
        schema=schema,
        requires=action.requires,
        methods={name: _access(getattr(action, name)) for name in METHODS if callable(getattr(action, name, None))},
    )
    if not issubclass(action, Proposal):
        return described
    return replace(
        described,
        effect="proposal",
        success=action.success,
        check=action.check,
        operation=action.operation,
        destination=action.destination,
        recovery=action.recovery,
        date_only=action.date_only,
    )


def _access(method: Any) -> list[str]:
    """Return the name of what each of the method's parameters asks for."""
    hints = get_type_hints(method)
    parameters = list(inspect.signature(method).parameters)[1:]
    return [_access_name(name, hints.get(name)) for name in parameters]


def _access_name(parameter: str, hint: Any) -> str:
    if isinstance(hint, type) and issubclass(hint, Settings):
        return "Settings"
    if isinstance(hint, type) and issubclass(hint, Account):
        return "Account"
    return parameter if parameter == "target" else getattr(hint, "__name__", parameter)


def _schema(model: type[BaseModel]) -> dict[str, Any]:
    schema = model.model_json_schema()
    plain: dict[str, Any] = _plain(schema, schema.pop("$defs", {}))
    return plain


def _plain(schema: Any, definitions: dict[str, Any], within: tuple[str, ...] = ()) -> Any:
    """Return the schema without generated titles, and with each `$ref` written out, as some model servers drop it."""
    if isinstance(schema, list):
        return [_plain(item, definitions, within) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if isinstance(reference := schema.get("$ref"), str):
        if reference in within:
            raise TypeError("An action's input cannot contain itself; use a list of flat items instead.")
        schema = definitions[reference.rpartition("/")[2]] | {k: v for k, v in schema.items() if k != "$ref"}
        within = (*within, reference)
    if schema.get("default", ...) is None and schema.get("anyOf", [])[1:] == [{"type": "null"}]:  # Simply optional.
        return _plain(
            schema["anyOf"][0] | {k: v for k, v in schema.items() if k not in ("anyOf", "default")}, definitions, within
        )
    # A property that is itself called "title" is a schema, not a string.
    return {k: _plain(v, definitions, within) for k, v in schema.items() if not (k == "title" and isinstance(v, str))}
