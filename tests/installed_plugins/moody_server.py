"""An MCP server of the handshake era whose tools go wrong in many ways: `python moody_server.py FOLDER`.

It adds each message that it gets to `heard` in the folder. A file there named `changed` alters the tool `count`.
"""

import json
import os
import sys
from pathlib import Path

NOTHING = {"type": "object", "properties": {}}
PARTS = [
    {"type": "text", "text": "Found it."},
    {"type": "resource_link", "name": "Plan", "uri": "file:///plan.md"},
    {"type": "resource", "resource": {"uri": "file:///note.txt", "text": "Buy milk"}},
    {"type": "image", "mimeType": "image/png", "data": "AAAA"},
]
FIXED = {
    "rich": {"result": {"content": PARTS, "structuredContent": {"size": 3}}},
    "twice": {"result": {"content": PARTS[:1], "structuredContent": {"result": "Found it."}}},
    "fail": {"result": {"content": [{"type": "text", "text": "No such file: <b>notse</b>"}], "isError": True}},
    "reject": {"error": {"code": -32602, "message": "Bad path"}},
    "gone": {"error": {"code": -32601, "message": "Not here"}},
}


class Moody:
    def __init__(self, folder):
        self.folder, self.count = folder, 0

    def answer(self, message):
        """Return the response to a message, or None if it gets none."""
        with (self.folder / "heard").open("a") as heard:
            print(json.dumps(message | {"pid": os.getpid()}), file=heard)
        body = self._body(message["method"], message.get("params", {})) if "id" in message else None
        return body and {"jsonrpc": "2.0", "id": message["id"], **body}

    def _body(self, method, params):
        match method, params.get("name"):
            case "initialize", _:
                about = {"serverInfo": {"name": "moody", "version": "1"}, "instructions": "Count first."}
                return {"result": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, **about}}
            case "tools/list", _:
                return {"result": self._page(params.get("cursor"))}
            case "tools/call", "count":
                self.count += 1
                return {"result": {"content": [{"type": "text", "text": f"{self.count} {os.getpid()}"}]}}
            case "tools/call", "hang":
                return None
            case "tools/call", tool:
                return FIXED[tool]
        return {"error": {"code": -32601, "message": "Method not found"}}

    def _page(self, cursor):
        """The second page's cursor is empty, and the third names itself as the next."""
        if cursor is None:
            return {"tools": [{"name": name, "inputSchema": NOTHING} for name in FIXED], "nextCursor": ""}
        if cursor == "":
            return {"tools": [{"name": "hang", "inputSchema": NOTHING}, {"name": "bare"}, 7], "nextCursor": "last"}
        more = {"properties": {"by": {"type": "integer"}}} if (self.folder / "changed").exists() else {}
        count = {"name": "count", "inputSchema": NOTHING | more, "annotations": {"readOnlyHint": True}}
        return {"tools": [count], "nextCursor": "last"}


if __name__ == "__main__":
    server = Moody(Path(sys.argv[1]))
    for response in filter(None, map(server.answer, map(json.loads, sys.stdin))):
        print(json.dumps(response), flush=True)
