"""Validators that check a schema's formats, which `jsonschema` ignores unless it is told."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

import jsonschema

FORMATS = jsonschema.FormatChecker()
# A value that breaks only these can be asked about. Anything else is the model's fault, and reaches no plugin code.
ASKABLE = ("required", "format", "maxLength", "minLength", "maximum", "minimum", "exclusiveMaximum", "exclusiveMinimum")


def validator_of(schema: Mapping[str, Any]) -> jsonschema.Draft202012Validator:
    return jsonschema.Draft202012Validator(schema, format_checker=FORMATS)


def fits(schema: Mapping[str, Any], value: Any, allowed: tuple[str, ...] = ASKABLE) -> bool:
    """Return whether the value breaks no rule of the schema but those that are `allowed`."""
    return all(error.validator in allowed for error in validator_of(schema).iter_errors(value))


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


@FORMATS.checks("time")
def _is_time(value: object) -> bool:
    """Return whether this is a time with an offset, as the standard has it, or without, as pydantic writes it."""
    return not isinstance(value, str) or any(
        FORMATS.conforms(f"2000-01-01T{value}{offset}", "date-time") for offset in ("", "Z")
    )
