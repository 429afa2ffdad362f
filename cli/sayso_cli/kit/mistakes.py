"""Finds mistakes in a definition that its manifest would not show, each with what to write instead.

These are checked when a plugin is built and not when it is imported, so a new check cannot break an old archive.
"""

import ast
import inspect
import json
import re
import traceback
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

from pydantic import BaseModel, PydanticUserError, TypeAdapter, ValidationError

import sayso
from sayso.actions import HERE, Action, Answer, Found, Preview, Proposal, Receipt
from sayso.defaults import EMPTY, refused_defaults
from sayso.fields import Secret
from sayso.host import Http, Programs
from sayso.manifest import Manifest
from sayso.plugin import METHODS, Plugin

RETURNS: dict[str, type] = {
    "answer": Answer,
    "preview": Preview,
    "execute": Receipt,
    "reconcile": Receipt,
    "transform": dict,
    "run": str,
}
MAY_RETURN_NONE = ("answer", "reconcile", "transform")
PLAIN_TYPES = "use str, int, float, bool, Literal, Line, Text, Day, a list of those, or a pydantic model of those"
OWN_SETTING = 'give each secret a setting of its own, written `name: Secret = ""`'
ADVICE = {
    "model-field-missing-annotation": "write a field as `name: Line`, and check the spelling of a class attribute",
    "schema-for-unknown-type": PLAIN_TYPES,
    "invalid-for-json-schema": PLAIN_TYPES,
    "class-not-fully-defined": "import or define each type that a field names, above the class",
}


def in_imports(package: Path, provided: Collection[str]) -> Iterator[str]:
    """Yield a mistake for each import that neither Sayso nor the plugin provides.

    Whatever else happens to be installed here may be absent where the plugin runs.
    """
    known = {*provided, *(path.name.removesuffix(".py") for path in package.parent.iterdir())}
    for path in sorted(package.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes(), str(path))):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            names += [node.module or ""] if isinstance(node, ast.ImportFrom) and not node.level else []
            for name in sorted({name.partition(".")[0] for name in names} - known):
                if (package / f"{name}.py").exists() or (package / name).is_dir():
                    advice = f"write `from {package.name} import {name}`"
                else:
                    advice = (
                        f"run `uv pip install --target {package.name}/vendor` with its package, or use Http for calls"
                    )
                yield f"{path}:{getattr(node, 'lineno', 0)} imports {name}, which Sayso does not provide: {advice}"


def in_plugin(plugin: Plugin, folder: str) -> Iterator[str]:
    """Yield the mistakes in an imported plugin's id, actions, settings and manifest."""
    manifest = plugin.manifest
    if manifest.id != folder:
        yield f'its id is {manifest.id!r} and its folder is {folder!r}: write id="{folder}", or rename the folder'
    for action in plugin.classes.values():
        yield from (f"{action.__name__}{mistake}" for mistake in _in_action(action))
        yield from _unprotected_secrets(action, [])
        if issubclass(action, Proposal):
            yield from _unfit_defaults(action, set())
    if plugin.settings:
        yield from _in_settings(plugin.settings, manifest.settings_schema or {})
    if plugin.account:
        yield from _in_settings(plugin.account, manifest.account_schema or {})
    for described in manifest.actions:
        if not plugin.settings and any("Settings" in wanted for wanted in described.methods.values()):
            yield "a method asks for settings, but the plugin has none: pass settings=YourSettings to define_plugin"
        for service, argument, example in (("Http", "apis", 'Api("https://...")'), ("Programs", "programs", '"/..."')):
            if not getattr(manifest, argument) and any(service in wanted for wanted in described.methods.values()):
                yield f"a method asks for {service}, so pass {argument}=[{example}] to define_plugin"
    try:
        TypeAdapter(Manifest).validate_json(json.dumps(asdict(manifest)), strict=True)
    except ValidationError as error:
        yield from (f"{'.'.join(map(str, each['loc']))} has the wrong type: {each['msg']}" for each in error.errors())


def explain(error: Exception, root: Path) -> str:
    """Return an error from importing the plugin as a mistake, with its place in the author's code."""
    if isinstance(error, SyntaxError):
        return f"{error.filename}:{error.lineno} is not valid Python: {error.msg}"
    theirs = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename).is_relative_to(root)]
    place = f"{Path(theirs[-1].filename).relative_to(root)}:{theirs[-1].lineno}" if theirs else "its definition"
    said = str(error).partition("\n")[0].replace(f"{root}/", "")
    if isinstance(error, NameError) and error.name in sayso.__all__:
        return f"{place} uses {error.name} without importing it: write `from sayso import {error.name}`"
    if isinstance(error, ImportError) and error.name == "sayso":
        return f"{place}: {said.partition(' (')[0]}, which has {', '.join(sayso.__all__)}"
    if isinstance(error, PydanticUserError) and error.code in ADVICE:
        return f"{place}: {said.partition('. ')[0]}; {ADVICE[error.code]}"
    if isinstance(error, ValidationError) and theirs and f"{error.title}()" in (theirs[-1].line or ""):
        return f"{place} calls {error.title}: give define_plugin the class itself, without ()"
    if isinstance(error, KeyError) and theirs and "environ" in (theirs[-1].line or ""):
        return f"{place} reads {said} from the environment, which is empty: make it a field of a Settings class"
    return f"{place} raised {type(error).__name__}: {said}"


def _in_action(action: type[Action]) -> Iterator[str]:
    for name in sorted(action.model_fields.keys() & action.__class_vars__):
        yield f".{name} is annotated, which makes it an input: write `{name} = ...`, or give the input another name"
    if action.command and not re.fullmatch("[a-z0-9_]{1,32}", action.command):
        yield ".command could never be typed: write up to 32 of a-z, 0-9 and _, without the /"
    if issubclass(action, Proposal) and action.destination == HERE and _acts_outside(action):
        yield ' cannot write outside Sayso without a destination: write `destination = "the service\'s name"`'
    for name in METHODS:
        if callable(method := getattr(action, name, None)):
            yield from (f".{name}() {mistake}" for mistake in _in_method(name, method))


def _unfit_defaults(hint: Any, seen: set[type]) -> Iterator[str]:
    """Yield a mistake for each default, in this type or inside it, with which no proposal could be read back."""
    inside = list(get_args(hint))
    if isinstance(hint, type) and issubclass(hint, BaseModel) and hint not in seen:
        seen.add(hint)
        inside = [field.annotation for field in hint.model_fields.values()]
        for name, default in refused_defaults(hint).items():
            if default not in EMPTY:
                advice = "give one that fits, or add `| None` to its type and make the default None"
                yield f"{hint.__name__}.{name} refuses its own default, {default!r}: {advice}"
    for each in inside:
        yield from _unfit_defaults(each, seen)


def _acts_outside(action: type[Proposal]) -> bool:
    """Return whether a proposal evidently writes outside Sayso. `Http` alone is no sign, as it may only read."""
    asked = get_type_hints(execute).values() if (execute := getattr(action, "execute", None)) else ()
    return Programs in asked or (Http in asked and bool(action.recovery))


def _in_method(name: str, method: Any) -> Iterator[str]:
    hints, parameters = get_type_hints(method), list(inspect.signature(method).parameters.values())
    if inspect.iscoroutinefunction(method):
        yield "is async: write a plain `def`"
    if not parameters or parameters[0].name != "self":
        yield "needs `self` as its first parameter"
    for parameter in parameters[1:]:
        if parameter.kind is not parameter.POSITIONAL_OR_KEYWORD:
            yield f"cannot be given {parameter.name}: write plain parameters, without * or /"
        elif parameter.name not in (*hints, "target"):
            yield f"has no annotation on {parameter.name}: say what it needs, as in `person: Person` or `http: Http`"
    returned = hints.get("return")
    if name == "resolve" and get_origin(returned) is not Found:
        yield "must say what it finds: write `-> Found[YourType]`, and return Found(the_thing)"
    elif returned and (expected := RETURNS.get(name)):
        kinds = {get_origin(kind) or kind for kind in (get_args(returned) if get_origin(returned) is not dict else ())}
        allowed = {expected, type(None)} if name in MAY_RETURN_NONE else {expected}
        if (get_origin(returned) or returned) not in allowed and not (expected in kinds and kinds <= allowed):
            yield f"has the wrong return type: write `-> {expected.__name__}`, and return one"


def _in_settings(settings: type[BaseModel], settings_schema: dict[str, Any]) -> Iterator[str]:
    properties = settings_schema["properties"]
    for name, schema in properties.items():
        if schema.get("writeOnly") and schema.get("default") != "":
            yield f'{settings.__name__}.{name} is a secret, which the plugin never sees: write `{name}: Secret = ""`'
    yield from _unprotected_secrets(settings, [name for name, schema in properties.items() if schema.get("writeOnly")])


def _unprotected_secrets(model: type[BaseModel], protected: Collection[str]) -> Iterator[str]:
    """Yield a mistake for each field but the protected ones that has a Secret, even one that its schema hides."""
    hints = get_type_hints(model, include_extras=True)
    for name, field in model.model_fields.items():
        if (field.validation_alias or name) not in protected and _names_secret([hints[name], field.default], []):
            yield f"{model.__name__}.{name} has a Secret where Sayso cannot protect it: {OWN_SETTING}"


def _names_secret(hints: Iterable[Any], seen: list[Any]) -> bool:
    """Return whether Secret is in any of these types, through arguments, aliases and the fields of classes."""
    for hint in hints:
        if hint is get_args(Secret)[1]:
            return True
        if not any(hint is each for each in seen):
            seen.append(hint)
            fields = get_type_hints(hint, include_extras=True).values() if isinstance(hint, type) else ()
            aliased = getattr(hint, "__value__", None), getattr(hint, "__supertype__", None)
            if _names_secret([*get_args(hint), *fields, *aliased], seen):
                return True
    return False
