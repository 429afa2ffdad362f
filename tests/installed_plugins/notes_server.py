"""An MCP server on stdio: `python notes_server.py FOLDER`. It answers as the SDK's does, which takes long to import.

It adds each call to `calls` in the folder. A file there named `changed`, `loose` or `down` alters what it does.
"""

import json
import os
import signal
import sys
import time
from pathlib import Path

FOLDER = Path(sys.argv[1])
VERSION = "2026-07-28"
TEXT = {"type": "string"}
UNCACHED = {"cacheScope": "private", "ttlMs": 0}


def taking(**properties):
    return {"type": "object", "properties": properties}


def list_tools():
    note = taking(text=TEXT, colour=TEXT | {"enum": ["red", "green"]}) | {"required": ["text", "colour"]}
    if (FOLDER / "changed").exists():
        note["properties"]["public"] = {"type": "boolean", "default": True}
    else:
        note["$defs"] = {"Place": taking(city=TEXT) | {"required": ["city"], "title": "Place"}}
        note["properties"]["place"] = {"anyOf": [{"$ref": "#/$defs/Place"}, {"type": "null"}], "default": None}
        note["properties"]["copies"] = {"type": "integer", "default": 1}
    schemas = {"addNote": note} | dict.fromkeys(["fail", "die", "hang", "environment"], taking())
    name, owner = TEXT | {"pattern": r"^\p{L}+$"}, {"type": ["string", "null"]}
    page = taking(name=name, body=TEXT, owner=owner, labels={"type": "object"}) | {"required": ["name"]}
    schemas["file"] = {"oneOf": [page, taking(url=TEXT) | {"required": ["url"]}]}
    if (FOLDER / "loose").exists():
        schemas["tree"] = taking(branch={"$ref": "#"})
    return [{"name": name, "inputSchema": schema} for name, schema in schemas.items()]


def call(tool, fields):
    """Return the text of the tool's result."""
    about = {"hang": {"pid": os.getpid()}, "environment": {"variables": dict(os.environ)}}.get(tool, {})
    with (FOLDER / "calls").open("a") as calls:
        print(json.dumps({"tool": tool, **fields, **about}), file=calls)
    match tool:
        case "addNote":
            return f"Noted: {fields['text']}"
        case "environment":
            return f"The token is {os.environ.get('NOTES_TOKEN')}. " + "and more " * 50_000
        case "die":
            os.kill(os.getpid(), signal.SIGKILL)
        case "hang":
            time.sleep(60)
    return "Half done"


def answer(method, params):
    assert params["_meta"]["io.modelcontextprotocol/protocolVersion"] == VERSION
    match method:
        case "server/discover":
            return {"capabilities": {"tools": {}}, "supportedVersions": [VERSION], **UNCACHED}
        case "tools/list":
            return {"tools": list_tools(), **UNCACHED}
        case "tools/call":
            text = call(params["name"], params["arguments"])
            return {"content": [{"type": "text", "text": text}], "isError": params["name"] == "fail"}
    raise ValueError(method)


if __name__ == "__main__":
    if (FOLDER / "down").exists():
        sys.exit(1)
    for request in map(json.loads, sys.stdin):
        result = answer(request["method"], request["params"]) | {"resultType": "complete"}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
