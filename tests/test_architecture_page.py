"""Every path, function and statement that docs/architecture.md names exists."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGE = (ROOT / "docs/architecture.md").read_text()
PACKAGES = {path.name: path for pattern in ("*/sayso_*", "services/*/sayso_*") for path in ROOT.glob(pattern)}


def quoted(text):
    return re.findall(r"`([^`\n]+)`", text)


def locate(name):
    """Return the path of a file or folder that is named from its package or from the root."""
    package, _, rest = name.partition("/")
    return PACKAGES[package] / rest if package in PACKAGES else ROOT / name


def rows_with(column):
    """Return each table row that has this column, as the quoted names under each heading."""
    rows = []
    for table in re.findall(r"(?m)(?:^\|.*\n)+", PAGE):
        headings, _, *lines = ([cell.strip() for cell in line.split("|")] for line in table.splitlines())
        rows += [dict(zip(headings, map(quoted, line), strict=True)) for line in lines if column in headings]
    assert rows
    return rows


def defined_in(path):
    """Return the names of a module's functions, and of its methods both with and without their class."""
    nodes = list(ast.walk(ast.parse(path.read_text())))
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
    methods = {f"{owner.name}.{each.name}" for owner in classes for each in functions if each in owner.body}
    return methods | {each.name for each in functions}


def test_every_path_exists():
    paths = [name for name in quoted(PAGE) if re.fullmatch(r"\w[\w/]*(/|\.\w+)", name) and "/" in name]
    assert paths
    assert [name for name in paths if not locate(name).exists()] == []


def test_every_function_is_in_its_file():
    named = [(row["File"][0], function) for row in rows_with("Function") for function in row["Function"]]
    assert [(file, function) for file, function in named if function not in defined_in(locate(file))] == []


def test_every_statement_is_in_the_package_of_its_step():
    named = [(row["File"][0].split("/")[0], name) for row in rows_with("Statement") for name in row["Statement"]]
    assert [(package, name) for package, name in named if not any(PACKAGES[package].rglob(f"sql/{name}.sql"))] == []
