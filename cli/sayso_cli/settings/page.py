"""`python -m sayso_cli.settings.page > docs/settings.md` writes the manual's page from the settings' own docstrings."""

import ast
import inspect
import itertools
from collections.abc import Iterator

from sayso_cli.settings.checks import GROUPS
from sayso_shared.plugin_host.built_in_settings import built_in_groups
from sayso_shared.settings.groups import SettingsGroup

OPENING = """\
# Settings

Sayso starts with no settings at all. To change one, put it in `.env` in the folder where you run Sayso, or in the
environment, and restart. A bad value stops the start, and Sayso names it. It also points out a misspelt name.
"""
CLOSING = """\
## Writing `.env`

Each line is `NAME=value` or a `#` comment, in UTF-8. `${OTHER}` in a value stands for that variable, which must be set,
except within single quotes. Each setting marked Secret also has a `_FILE` form, which names a file that holds it. The
variables for [proxies](running.md#proxies) work only in the environment.

`python -m sayso_cli.settings.page` generates this page from the settings' own descriptions.
"""
# The page's sections, with those that most people need first. A group that is not named here fails the page.
TITLES = {
    "CoreSettings": "General",
    "TelegramSettings": "Telegram",
    "ModelSettings": "Model",
    "MediaSettings": "Voice notes and photos",
    "PluginSettings": "Installed plugins",
    "MonitoringSettings": "Monitoring",
    "WebhookSettings": "Webhook",
    "MigrationSettings": "Database logins",
}


def settings_page() -> str:
    """Return the page: a section for each group of Sayso's own, then one for each built-in plugin with settings."""
    sections, listed = [OPENING], set[str]()
    for group in sorted(GROUPS, key=lambda group: list(TITLES).index(group.__name__)):
        [node] = ast.parse(inspect.getsource(group)).body
        if isinstance(node, ast.ClassDef) and (meanings := dict(_docstrings(node, listed))):
            sections.append(_section(group, meanings))
    for group in built_in_groups():
        meanings = {name: field.description for name, field in group.model_fields.items() if field.description}
        sections.append(_section(group, meanings))
    return "\n".join([*sections, CLOSING])


def _docstrings(group: ast.ClassDef, listed: set[str]) -> Iterator[tuple[str, str]]:
    """Yield each setting of a group with its docstring. One that an earlier group `listed` needs none."""
    for statement, following in itertools.pairwise([*group.body, None]):
        match statement, following:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                listed.add(name)
                yield name, text
            case ast.AnnAssign(target=ast.Name(id=name)), _ if name not in listed and not name.endswith("_file"):
                raise ValueError(f"The setting {name} needs a docstring.")


def _section(group: type[SettingsGroup], meanings: dict[str, str]) -> str:
    title = TITLES.get(group.__name__, group.__name__.removesuffix("Settings"))
    lines = [f"## {title}", "", inspect.getdoc(group) or "", "", "| Setting | Meaning | Default |", "|---|---|---|"]
    for name, text in meanings.items():
        meaning, _, stated = text.partition(" Default: ")
        if f"{name}_file" in group.model_fields:
            meaning += " Secret."
        value = group.model_fields[name].get_default(call_default_factory=True)
        shown = "none" if value in (None, [], {}) else f"`{str(value).lower() if value is False else value}`"
        lines.append(f"| `SAYSO_{name.upper()}` | {meaning} | {stated or shown} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(settings_page(), end="")
