"""Finds, in the source, every place where SQL and Python agree on a name only by spelling it alike."""

import dataclasses
import importlib
import re
from collections import defaultdict
from pathlib import Path

from sayso_shared.db.tables import metadata

ROOT = Path(__file__).parents[2]
FOLDERS = ("sayso", "plugins", "shared", "services", "cli")
MODULES = {path.relative_to(ROOT): path.read_text() for folder in FOLDERS for path in (ROOT / folder).rglob("*.py")}


def fields_of(name):
    """Return the field names of `package.Class`, whichever module defines it. `package.module.Class` settles a tie."""
    *within, class_name = name.split(".")
    definition = re.compile(rf"^class {class_name}\b", re.MULTILINE)
    defining = (path.with_suffix("").parts for path, source in MODULES.items() if definition.search(source))
    [parts] = [parts for parts in defining if set(within) <= set(parts)]
    found = getattr(importlib.import_module(".".join(parts[parts.index(within[0]) :])), class_name)
    if dataclasses.is_dataclass(found):
        return {field.name for field in dataclasses.fields(found)}
    return set(found._fields if issubclass(found, tuple) else found.model_fields)


def find_statements():
    """Return the SQL of each statement, stored function and module that reads JSON, by its name."""
    statements = {}
    for path in sorted(path for folder in FOLDERS for path in (ROOT / folder).rglob("*.sql")):
        sql = re.sub("--.*", "", path.read_text())
        if path.parent.name == "versions":  # A later migration's function replaces an earlier one's.
            functions = re.findall(r"CREATE (?:OR REPLACE )?FUNCTION (\w+).*?\$\$(.*?)\$\$", sql, re.DOTALL)
            statements |= {f"{name}()": body for name, body in functions}
        else:
            assert path.stem not in statements, f"Two statements are named {path.stem}."
            statements[path.stem] = sql
    for path, source in MODULES.items():
        if re.search("->>? '|jsonb?_to_record", source):
            statements[path.name] = statements.get(path.name, "") + source
    return statements


def find_json_names(statements):
    """Return the JSON keys that are used in each place. A place is a statement's name, and a short form of the use."""
    places = defaultdict(set)
    for name, sql in statements.items():
        for source, columns in re.findall(r"jsonb?_to_record(?:set)?\((.*?)\)(?:\s+AS\s+\w*\s*\((.*?)\))?", sql, re.S):
            places[f"{name} unpacks {_last_word(source)}"] |= {each.split()[0] for each in _split(columns)}
        for call in re.finditer(r"FROM jsonb?_populate_record(?:set)?\(.*?, (.*?)\)", sql):
            query = sql[sql.rindex("SELECT", 0, call.start()) :].partition("INTO")[0]
            places[f"{name} unpacks {_last_word(call[1])}"] |= returned_columns(query)
        for holder, key in re.findall(r"(\w*)'?\s*->\s*(?='(\w+)')", _as_plain_arrows(sql)):
            places[f"{name} reads {holder}"].add(key)
        for call in re.finditer(r"jsonb?_build_object\(", sql):
            keys = [key.strip("' \n") for key in _split(_inside(sql, call.end()))[::2]]
            places[f"{name} builds {keys[0]}..."] |= set(keys)
        for source in re.findall(r"to_jsonb?\((\w+)\)(?!\s*->)", sql):
            places[f"{name} packs {source}"] |= _columns_of(source, sql)
    return dict(places)


def returned_columns(query, statement=None):
    """Return the names of a query's columns. `statement` is the whole of which it is a part."""
    outer = _blank_brackets(query)
    start = re.search(r"\bRETURNING\b", outer) or re.search(r"\bSELECT\b", outer)
    listed, _, tables = re.sub(r"\s", " ", outer[start.end() :]).partition(" FROM ")
    columns = set()
    for column in map(str.strip, listed.split(",")):
        if column.endswith("*"):
            columns |= _columns_of(column[:-2] or tables.split()[0], statement or query)
        elif re.fullmatch(r"\( *\)", column):  # A subquery with no name has that of its own column.
            columns |= returned_columns(_inside(query, outer.index(column, start.end()) + 1))
        else:
            columns.add(_last_word(column))
    return columns


def _columns_of(name, statement):
    """Return the columns of a named part of a statement, or else of the table of that name."""
    if defined := re.search(rf"\b{name} AS \(", statement):
        return returned_columns(_inside(statement, defined.end()), statement)
    for bracket in re.finditer(r"\(", statement):
        part = _inside(statement, bracket.end())
        if re.match(rf"\) AS {name}\b", statement[bracket.end() + len(part) :]):
            return returned_columns(part, statement)
    return set(metadata.tables[name].columns.keys())


def _as_plain_arrows(sql):
    """Return the SQL with every lookup of a key written as `holder -> 'key'`, and array positions left out."""
    sql = re.sub(r"#>>? '\{(.*?)\}'", lambda path: " ".join(f"-> '{key}'" for key in path[1].split(",")), sql)
    sql = re.sub(r"CAST\(([\w.]+) AS jsonb?\)", r"\1", sql)
    return re.sub(r" -> -?[\w.]+", "", re.sub(r"->>|\?(?= ')", "->", sql))


def _inside(sql, start):
    """Return the text from `start`, which follows an opening bracket, up to the bracket that closes it."""
    return sql[start : start - 1 + _blank_brackets(sql[start - 1 :]).index(")")]


def _blank_brackets(sql):
    """Return the SQL with spaces in place of all that stands in brackets."""
    depth, kept = 0, []
    for character in sql:
        depth -= character == ")"
        kept.append(" " if depth > 0 else character)
        depth += character == "("
    return "".join(kept)


def _split(listed):
    return [each for each in _blank_brackets(listed).split(",") if each.strip()]


def _last_word(sql):
    return re.findall(r"\w+", sql)[-1]
