"""Reads and writes `.env`. No line is skipped, and no refusal quotes the file, since any line may hold a secret."""

import io
import os
import re
from collections.abc import Mapping
from pathlib import Path

import dotenv
from dotenv.parser import Binding, parse_stream
from dotenv.variables import Variable, parse_variables

from sayso_shared.errors import PlainError

ENV_FILE = Path(".env")
NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*")
CURLY_QUOTES = tuple("\u2018\u2019\u201c\u201d\u201e")


def read_env_file(path: Path = ENV_FILE) -> dict[str, str]:
    """Return each name in the file with its value, or raise a PlainError that names the first bad line."""
    values: dict[str, str] = {}
    for binding in _read_bindings(path):
        if binding.key or binding.error:
            if not (binding.key and NAME.fullmatch(binding.key)) or binding.value is None:
                raise _refusal(binding, "must be NAME=value, with any quotation marks in pairs, or begin with #")
            values[binding.key] = _expand(binding, binding.value, {**os.environ, **values})
    return values


def variables_in_env_file() -> set[str]:
    """Return each name that a value in the file has as ${NAME}."""
    parts = (part for binding in _read_bindings(ENV_FILE) for part in parse_variables(binding.value or ""))
    return {part.name for part in parts if isinstance(part, Variable)}


def write_to_env_file(name: str, value: str) -> None:
    """Set one name, in single quotes so that it reads back the same, in a file that only its owner can read."""
    ENV_FILE.touch(mode=0o600)
    ENV_FILE.chmod(0o600)
    dotenv.set_key(ENV_FILE, name, value, follow_symlinks=True)


def _read_bindings(path: Path) -> list[Binding]:
    try:
        return list(parse_stream(io.StringIO(path.read_text(encoding="utf-8-sig"))))
    except (FileNotFoundError, IsADirectoryError):  # Some people give this name to a virtual environment.
        return []
    except UnicodeError:
        raise PlainError("Save .env as UTF-8 text.") from None


def _expand(binding: Binding, value: str, known: Mapping[str, str]) -> str:
    """Return the value with each ${NAME} filled in, except within single quotes, as a shell and Compose do."""
    written = binding.original.string.partition("=")[2].lstrip()
    if written.startswith("'"):
        return value
    if written.startswith(CURLY_QUOTES):
        raise _refusal(binding, "has curly quotation marks; make them straight")
    parts = list(parse_variables(value))
    if any(isinstance(part, Variable) and part.default is None and part.name not in known for part in parts):
        raise _refusal(binding, "has a ${NAME} that is not set; set it, or put the value in single quotes to keep it")
    return "".join(part.resolve(known) for part in parts)


def _refusal(binding: Binding, fault: str) -> PlainError:
    text, line = binding.original  # It begins with the blank lines above it.
    line += text.removesuffix(text.lstrip()).count("\n")
    return PlainError(f"Line {line} of .env {fault}.")
