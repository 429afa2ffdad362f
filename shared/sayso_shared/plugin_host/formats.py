"""Validators that check a schema's formats, which `jsonschema` ignores unless it is told, and read its patterns."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any
from urllib.parse import quote

import jsonschema
import regex
from jsonschema.protocols import Validator

from sayso_shared.plugin_host.patterns import Matcher, check_pattern

FORMATS = jsonschema.FormatChecker()
# A value that breaks only these can be asked about. Anything else is the model's fault, and reaches no plugin code.
ASKABLE = (
    "required",
    "format",
    "maxLength",
    "minLength",
    "maximum",
    "minimum",
    "exclusiveMaximum",
    "exclusiveMinimum",
    "dependentRequired",
)

Standard = jsonschema.Draft202012Validator
Errors = Iterable[jsonschema.ValidationError]


class _Checker(jsonschema.FormatChecker):
    """A format checker that also carries the matcher, since `jsonschema` hands nothing else on to each part."""

    def __init__(self) -> None:
        self.checkers, self.matcher = FORMATS.checkers, Matcher()


def _pattern(validator: Any, pattern: str, value: Any, schema: Any) -> Errors:
    if isinstance(value, str) and not validator.format_checker.matcher.matches(pattern, value):
        yield jsonschema.ValidationError(f"{value!r} does not match {pattern!r}")


def _with_key_patterns(keyword: str) -> Callable[[Validator, Any, Any, Any], Errors]:
    """Return the standard check of a keyword that matches an object's keys against `patternProperties`."""

    def check(validator: Any, rule: Any, value: Any, schema: Any) -> Errors:
        if isinstance(value, dict):
            looks_into = _BRANCHES if keyword == "unevaluatedProperties" else ()
            schema = _with_keys_matched(schema, value, validator.format_checker.matcher, looks_into)
        errors: Errors = Standard.VALIDATORS[keyword](validator, schema[keyword], value, schema)
        return errors

    return check


def _with_keys_matched(schema: Any, keys: Iterable[str], matcher: Matcher, looks_into: tuple[str, ...]) -> Any:
    """Return the schema with each pattern for keys replaced by a list of those it matches, which is safe for `re`."""
    if isinstance(schema, list):
        return [_with_keys_matched(each, keys, matcher, looks_into) for each in schema]
    if not isinstance(schema, dict):
        return schema
    changed = {
        name: _with_keys_matched(schema[name], keys, matcher, looks_into) for name in looks_into if name in schema
    }
    if looks_into and "dependentSchemas" in schema:
        dependent = schema["dependentSchemas"].items()
        changed["dependentSchemas"] = {
            name: _with_keys_matched(each, keys, matcher, looks_into) for name, each in dependent
        }
    for number, (pattern, inner) in enumerate(schema.get("patternProperties", {}).items()):
        matched = "|".join(re.escape(key) for key in keys if matcher.matches(pattern, key)) or "(?!)"
        # The comment keeps two patterns apart that match the same keys.
        changed.setdefault("patternProperties", {})[rf"\A(?:{matched})\Z(?#{number})"] = inner
    return schema | changed if changed else schema


_BRANCHES = ("allOf", "anyOf", "oneOf", "if", "then", "else")
_KEY_RULES = ("patternProperties", "additionalProperties", "unevaluatedProperties")
_Validator = jsonschema.validators.extend(  # type: ignore[no-untyped-call]
    Standard, {"pattern": _pattern} | {keyword: _with_key_patterns(keyword) for keyword in _KEY_RULES}
)


def validator_of(schema: Mapping[str, Any]) -> Validator:
    """Return a validator for one input, whose patterns share one allowance of time."""
    validator: Validator = _Validator(schema, format_checker=_Checker())
    return validator


def check_json_schema(schema: dict[str, Any]) -> None:
    """Raise `jsonschema.SchemaError` unless this is a schema that `validator_of` can use."""
    Standard.check_schema(schema, format_checker=FORMATS)


def find_errors(schema: Mapping[str, Any], value: Any) -> list[jsonschema.ValidationError]:
    """Return the rules that the value breaks. If it is an object with a choice of shapes, those of the nearest."""
    return _nearest(validator_of(schema).iter_errors(value))


def _nearest(errors: Errors) -> list[jsonschema.ValidationError]:
    found: list[jsonschema.ValidationError] = []
    for error in errors:
        if error.context and isinstance(error.instance, dict) and not error.absolute_path:
            options: dict[str | int, list[jsonschema.ValidationError]] = {}
            for inner in error.context:
                options.setdefault(inner.schema_path[0] if inner.schema_path else -1, []).append(inner)
            nearest = min(map(_nearest, options.values()), key=_distance)
            found += nearest
        else:
            found.append(error)
    return found


def _distance(errors: list[jsonschema.ValidationError]) -> tuple[int, int]:
    return sum(error.validator not in ASKABLE for error in errors), len(errors)


def fits(schema: Mapping[str, Any], value: Any, allowed: tuple[str, ...] = ASKABLE) -> bool:
    """Return whether the value breaks no rule of the schema but those that are `allowed`."""
    return all(error.validator in allowed for error in find_errors(schema, value))


def find_unfit(schema: Mapping[str, Any], value: Any) -> list[list[str | int]]:
    """Return the place of each part of the value that breaks a rule, also within the branches of a choice."""
    errors = list(validator_of(schema).iter_errors(value))
    for error in errors:  # The list grows as it is read.
        errors += error.context or ()
    return [list(error.absolute_path) for error in errors]


def _as_uri(iri: object) -> object:
    """Return an IRI as a URI, by escaping the characters that an IRI may leave unescaped."""
    if not isinstance(iri, str):
        return iri
    return "".join(letter if letter < "\xa0" else quote(letter, errors="surrogatepass") for letter in iri)


# The package that jsonschema would use for these two builds a parser as it is imported, in 20 MB and half a second.
FORMATS.checks("iri")(lambda value: FORMATS.conforms(_as_uri(value), "uri"))
FORMATS.checks("iri-reference")(lambda value: FORMATS.conforms(_as_uri(value), "uri-reference"))


@FORMATS.checks("regex", raises=(re.error, regex.error, OverflowError, RecursionError))
def _is_pattern(value: object) -> bool:
    if isinstance(value, str):
        check_pattern(value)
    return True


@FORMATS.checks("time")
def _is_time(value: object) -> bool:
    """Return whether this is a time with an offset, as the standard has it, or without, as pydantic writes it."""
    return not isinstance(value, str) or any(
        FORMATS.conforms(f"2000-01-01T{value}{offset}", "date-time") for offset in ("", "Z")
    )
