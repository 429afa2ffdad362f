"""`python -m sayso_cli.kit.describing ID PROVIDED REPORT` imports the current folder's plugin, and reports on it."""

import importlib
import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sayso.plugin import Plugin
from sayso_cli.kit import mistakes


def describe(id: str, provided: list[str]) -> dict[str, Any]:
    """Return the plugin's mistakes, and its manifest if it has none."""
    sys.path.insert(0, str(Path.cwd()))
    try:
        if found := list(mistakes.in_imports(Path(id), provided)):
            return {"mistakes": found}
        plugin = getattr(importlib.import_module(id), "plugin", None)
        if not isinstance(plugin, Plugin):
            return {"mistakes": [f'__init__.py defines no plugin: end it with plugin = define_plugin(id="{id}", ...)']}
        found = list(mistakes.in_plugin(plugin, id))
        return {"mistakes": found, "manifest": None if found else asdict(plugin.manifest)}
    except Exception as error:
        return {"mistakes": [mistakes.explain(error, Path.cwd())]}


if __name__ == "__main__":
    Path(sys.argv[3]).write_text(json.dumps(describe(sys.argv[1], sys.argv[2].split(","))))
