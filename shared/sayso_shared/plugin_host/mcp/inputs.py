"""What a person sees of the input of an MCP server's tool: a question about it, or its preview."""

from typing import Any

from sayso.actions import Preview
from sayso.calls import Fields, Question
from sayso.errors import InvalidInput
from sayso.hashes import canonical
from sayso.manifest import ActionManifest
from sayso.text import shorten
from sayso_shared.plugin_host.formats import validator_of


def find_question(schema: dict[str, Any], fields: Fields) -> Question | None:
    """Return a question about the first field that is missing or does not fit, or None if all is well."""
    validator = validator_of(schema)
    if not (errors := list(validator.iter_errors(fields))):
        return None
    unfit = [str(error.path[0]) for error in errors if error.path]
    if not (unclear := unfit + [name for name in schema.get("required", []) if name not in fields]):
        raise InvalidInput
    name, field = unclear[0], schema["properties"][unclear[0]]
    text = f"{'That does not fit. ' if unfit else ''}What is the {name.replace('_', ' ')}?"
    if field.get("description"):
        text += f" ({shorten(field['description'], 200)})"
    values = field.get("enum", [True, False] if field.get("type") == "boolean" else [])
    known = {key: value for key, value in fields.items() if key != name}
    return Question(name, text, known, {_shown(value): value for value in values})


def preview_of(tool: ActionManifest, fields: Fields) -> Preview:
    lines = {"MCP tool": f"{tool.tool} on {tool.destination}"}
    for name, field in tool.schema["properties"].items():
        label = f"{name} (field)" if name in lines else name
        if name in fields:
            lines[label] = _shown(fields[name])
        elif field.get("default") is not None:
            lines[f"{label} (default)"] = _shown(field["default"])
    return Preview(tool.name.replace("_", " ").capitalize(), lines)


def _shown(value: Any) -> str:
    return value if isinstance(value, str) and value.strip() else canonical(value)
