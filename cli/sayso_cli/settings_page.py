"""`python -m sayso_cli.settings_page > docs/settings.md` writes the manual's page from the settings' own docstrings."""

import ast
import inspect
import itertools
from collections.abc import Iterator

from sayso_shared.settings import groups as settings

OPENING = """\
# Settings

Set these in the environment, or in `.env` in the working directory. A bad value stops the start and names the setting,
and a misspelt name is reported at the start and by `sayso doctor`. A secret also has a `_FILE` form, which names a file
that holds it. Outgoing calls honour `HTTPS_PROXY` (an `http://` proxy), `NO_PROXY` and `SSL_CERT_FILE`, from the
environment only.

Each line of `.env` is `NAME=value` or a `#` comment, in UTF-8. Any other line stops the start, which gives its number.
`${OTHER}` in a value stands for that variable, which must be set. Within single quotes it stays as it is written.

This page is generated from `shared/sayso_shared/settings/groups.py`, by `python -m sayso_cli.settings_page`.
"""


def settings_page() -> str:
    sections, listed = [OPENING], set[str]()
    for node in ast.parse(inspect.getsource(settings)).body:
        if isinstance(node, ast.ClassDef) and (rows := list(_rows(node, listed))):
            title = node.name.removesuffix("Settings") or "General"
            table = "\n".join(["| Setting | Meaning | Default |", "|---|---|---|", *rows])
            sections.append(f"## {title}\n\n{ast.get_docstring(node)}\n\n{table}\n")
    return "\n".join(sections)


def _rows(group: ast.ClassDef, listed: set[str]) -> Iterator[str]:
    fields = getattr(settings, group.name).model_fields
    for statement, following in itertools.pairwise([*group.body, None]):
        match statement, following:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                listed.add(name)
                meaning, _, stated = text.partition(" Default: ")
                value = fields[name].get_default(call_default_factory=True)
                shown = "none" if value in (None, [], {}) else f"`{str(value).lower() if value is False else value}`"
                meaning += " Secret." if f"{name}_file" in fields else ""
                yield f"| `SAYSO_{name.upper()}` | {meaning} | {stated or shown} |"
            case ast.AnnAssign(target=ast.Name(id=name)), _ if name not in listed and not name.endswith("_file"):
                raise ValueError(f"The setting {name} needs a docstring.")


if __name__ == "__main__":
    print(settings_page(), end="")
