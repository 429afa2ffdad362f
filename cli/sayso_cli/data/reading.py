"""Reads a portable export, line by line. No error quotes the file."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, TypeVar
from uuid import UUID

import orjson
from pydantic import ValidationError

from sayso_cli.data.lines import (
    FORMAT,
    VERSION,
    End,
    HandOverLine,
    Line,
    ListLine,
    MemberLine,
    MemberNumberLine,
    PersonLine,
    TaskLine,
)
from sayso_cli.data.overwriting import Contents
from sayso_shared import strict_json
from sayso_shared.errors import PlainError

LONGEST_LINE = 65_536


Kind = TypeVar("Kind", bound=Line)


def bad_line(number: int, fault: str) -> PlainError:
    """Return the error for a fault on this line of the file."""
    return PlainError(f"Line {number}: {fault}; nothing was imported, so correct it or export again.")


def read_lines(file: IO[bytes]) -> Iterator[tuple[int, Line]]:
    """Yield each line but the first and last, with its number. Only reaching the end shows that the file is whole."""
    objects = read_objects(file)
    _check_header(*next(objects, (1, {})))
    names: set[str] = set()
    people = tasks = 0
    for number, members in objects:
        match members.pop("type", None):
            case "person":
                person = _checked(number, PersonLine, members)
                names.add(person.name)
                people += 1
                yield number, person
            case "list":
                named = _checked(number, ListLine, members)
                _check_people(number, names, person=named.person)
                yield number, named
            case "member":
                member = _checked(number, MemberLine, members)
                _check_people(number, names, list_creator=member.list_creator, person=member.person)
                yield number, member
            case "member_number":
                numbered = _checked(number, MemberNumberLine, members)
                _check_people(number, names, person=numbered.person)
                yield number, numbered
            case "task":
                task = _checked(number, TaskLine, members)
                _check_people(number, names, assignee=task.assignee, created_by=task.created_by)
                _check_people(number, names, list_creator=task.list_creator, left_by=task.left_by)
                tasks += 1
                yield number, task
            case "hand_over":
                handed = _checked(number, HandOverLine, members)
                _check_people(number, names, sender=handed.sender, receiver=handed.receiver)
                yield number, handed
            case "end":
                if _checked(number, End, members) != End(people=people, tasks=tasks):
                    raise bad_line(number, f"the counts differ from the {people} people and {tasks} tasks above")
                if extra := next(objects, None):
                    raise bad_line(extra[0], "it comes after the end line")
                return
            case _:
                raise bad_line(number, "`type` should be person, list, member, task, member_number, hand_over or end")
    raise PlainError("The file is cut short, since it has no end line; nothing was imported, so export again.")


def read_contents(path: Path) -> Contents | None:
    """Return what an export's first and last lines say that it holds, or None if the file is no whole export."""
    try:
        with path.open("rb") as file:
            number, header = next(read_objects(file), (1, {}))
            _check_header(number, header)
            file.seek(max(0, path.stat().st_size - LONGEST_LINE))
            last_line = file.read().rstrip().rpartition(b"\n")[2]
        end, id = orjson.loads(last_line), header.get("installation")
        return Contents(UUID(str(id)) if id else None, int(end["people"]), int(end["tasks"]))
    except (PlainError, KeyError, TypeError, ValueError):
        return None


def read_objects(file: IO[bytes]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the JSON object on each line that is not blank, with the line's number."""
    for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE + 1), b""), 1):
        if len(line) > LONGEST_LINE:
            raise bad_line(number, f"it is longer than {LONGEST_LINE} bytes")
        if line.isspace():
            continue
        try:
            members = _parse(line)
        except UnicodeError:
            raise bad_line(number, "it is not UTF-8 text (a backup is read by `sayso restore`)") from None
        except ValueError:
            members = None
        if not isinstance(members, dict):
            raise bad_line(number, "it is cut short, or is not exactly one object in strict JSON, with each field once")
        yield number, members


def _parse(line: bytes) -> Any:
    """Parse a line as strict JSON.

    orjson is much quicker, but allows a field twice. A line that it would write again byte for byte has none twice.
    """
    if line.count(b"[") + line.count(b"{") <= strict_json.MAX_DEPTH:
        try:
            if orjson.dumps(value := orjson.loads(line), option=orjson.OPT_APPEND_NEWLINE) == line:
                return value
        except orjson.JSONDecodeError:
            pass
    return strict_json.loads(line.decode("utf-8-sig"))


def _check_header(number: int, header: dict[str, Any]) -> None:
    if header.get("format") != FORMAT:
        raise PlainError("This file does not start as a Sayso export does; make one with `sayso export FILE`.")
    if type(version := header.get("version")) is not int or version < 1:
        raise bad_line(number, "`version` should be a whole number from 1")
    if version > VERSION:
        raise PlainError("This export is from a newer Sayso; upgrade Sayso, then import it.")


def _check_people(number: int, names: set[str], **fields: str | None) -> None:
    for field, name in fields.items():
        if name is not None and name not in names:
            raise bad_line(number, f"`{field}` should be the name of a person on an earlier line")


def _checked(number: int, kind: type[Kind], members: dict[str, Any]) -> Kind:
    """Return an object as a line of this kind, or raise a PlainError about its first fault."""
    try:
        return kind.model_validate(members)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
    field = ".".join(map(str, first["loc"]))
    if first["type"] == "missing":
        raise bad_line(number, f"`{field}` is missing")
    if first["type"] == "value_error":  # A check across several fields, whose message names the field.
        raise bad_line(number, first["msg"].removeprefix("Value error, "))
    if first["type"] == "extra_forbidden" or not field:  # An unknown field's name is not quoted.
        raise bad_line(number, "it has a field that an export does not have")
    if first["type"] == "model_type":
        raise bad_line(number, f"`{field}` should be an object")
    raise bad_line(number, f"`{field}` {first['msg'].removeprefix('Input ')}")
