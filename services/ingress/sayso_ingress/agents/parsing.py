"""Reads the parts of an agent's call, and refuses a bad one by its name."""

from collections.abc import Iterator
from typing import Any

from flask import request
from pydantic import TypeAdapter, ValidationError

from sayso_ingress.agents.wire import LARGEST_BODY, LONGEST_WAIT, IdempotencyKey, NewRequest, Wait
from sayso_shared import strict_json
from sayso_shared.agents.submissions import Rejected
from sayso_shared.text import UNSTORABLE, storable
from sayso_shared.workers.serving import read_body

WAIT: TypeAdapter[float] = TypeAdapter(Wait)
KEY: TypeAdapter[str | None] = TypeAdapter(IdempotencyKey | None)
WHOLE_NUMBERS = range(-(2**63), 2**63)


def read_token() -> str:
    """Return the bearer token, which is empty if the call has none."""
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def read_wait() -> float:
    try:
        return WAIT.validate_python(request.args.get("wait", 0))
    except ValidationError:
        raise _invalid(f"wait must be a number of seconds from 0 to {LONGEST_WAIT}.", "wait") from None


def read_key() -> str | None:
    name = "Idempotency-Key"
    try:
        return KEY.validate_python(request.headers.get(name))
    except ValidationError:
        raise _invalid(f"{name} must be 1 to 200 printable ASCII characters.", name) from None


def read_new_request() -> NewRequest:
    try:
        body = strict_json.loads(read_body(request.environ, LARGEST_BODY))
    except ValueError as error:
        raise _invalid(f"The body is {error}.") from None
    if not isinstance(body, dict):
        raise _invalid("The body must be a JSON object.")
    if path := next(_find_unstorable(body, ()), None):
        # An input's fields go by their own names, as they do when the plugin refuses one.
        field = storable(".".join(path).removeprefix("input."))
        raise _invalid(f"{field} holds a NUL, half of a surrogate pair, or a whole number beyond 64 bits.", field)
    try:
        return NewRequest.model_validate(body)
    except ValidationError as error:
        first = error.errors()[0]
        field = str(first["loc"][0])
        raise _invalid(f"{field}: {first['msg']}.", field) from None


def _find_unstorable(value: Any, path: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """Yield the path of each name or value that could not be stored as it is. Mending one would change the call."""
    match value:
        case str() if UNSTORABLE.search(value):
            yield path
        case int() if value not in WHOLE_NUMBERS:
            yield path
        case dict():
            for name, member in value.items():
                yield from _find_unstorable(name, (*path, name))
                yield from _find_unstorable(member, (*path, name))
        case list():
            for place, member in enumerate(value):
                yield from _find_unstorable(member, (*path, str(place)))


def _invalid(message: str, field: str | None = None) -> Rejected:
    return Rejected("invalid_input", message, field)
