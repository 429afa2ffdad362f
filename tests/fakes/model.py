"""A Messages API that checks each request and answers from scripts."""

import json
import re
from dataclasses import dataclass

from tests.fakes.model_scripts import unscripted
from tests.fakes.server import Server, answer

KEY = "fake-model-key-0123456789"


@dataclass(frozen=True)
class ModelRequest:
    body: dict
    size: int
    """In bytes, as it was sent."""

    @property
    def tool(self):
        return self.body["tools"][0]

    @property
    def tool_name(self):
        return self.tool["name"]

    @property
    def is_load(self):
        return self.tool_name == "skill_load"

    @property
    def system(self):
        return _text(self.body.get("system", ""))

    @property
    def last_user_text(self):
        return _text(self.body["messages"][-1]["content"])

    @property
    def text(self):
        """The system text and every message."""
        return "\n".join([self.system, *(_text(message["content"]) for message in self.body["messages"])])

    @property
    def nonce(self):
        """From the system text, or else the last one in the messages."""
        line = re.compile(r"^load_nonce: (\S+)", re.MULTILINE)
        return (line.findall(self.system) or line.findall(self.text) or [None])[-1]


class FakeModel(Server):
    def __init__(self, key=KEY):
        super().__init__(self._respond_to)
        self.key = key
        self.requests, self.violations = [], []
        self._scripts = {}

    def on(self, phrase, script):
        """Follow the script when the last user message holds the phrase. Of several, the one that ends last wins."""
        with self.changed:
            self._scripts[phrase] = script

    def requests_about(self, phrase):
        with self.changed:
            return [request for request in self.requests if phrase in request.last_user_text]

    def recent(self):
        return f"Violations: {self.violations}. Last requests: {[r.last_user_text for r in self.requests[-3:]]}"

    def _respond_to(self, incoming):
        if incoming.method != "POST" or not incoming.path.endswith("/v1/messages") or incoming.path.count("/v1/") > 1:
            self.violations.append(f"wrong path: {incoming.method} {incoming.path}")
            return answer(200, {"code": 500, "msg": "404 NOT_FOUND", "success": False})
        if incoming.headers["x-api-key"] != self.key:
            return answer(401, {"error": {"code": "1000", "message": "Authentication failed"}})
        try:
            request = ModelRequest(json.loads(incoming.body), len(incoming.body))
            broken = next((rule for rule, holds in _rules(incoming.headers, request) if not holds), None)
        except (ValueError, LookupError, TypeError, AttributeError):
            request, broken = None, "a Messages request of plain text"
        outcome = self._follow_script(request, broken)
        return answer(200, outcome) if isinstance(outcome, dict) else outcome

    def _follow_script(self, request, broken):
        """Return what the request's script makes of it, or a refusal if it broke a rule."""
        with self.changed:
            self.changed.notify_all()
            if broken:
                self.violations.append(f"expected {broken}")
                return answer(400, {"error": {"code": "1210", "message": f"Expected {broken}"}})
            self.requests.append(request)
            said = request.last_user_text
            phrases = [phrase for phrase in self._scripts if phrase in said]
            phrase = max(phrases, key=lambda each: (said.rindex(each) + len(each), len(each)), default=None)
            script = self._scripts.get(phrase, unscripted)
        return script(request)


def _rules(headers, request):
    body = request.body
    yield "JSON", headers.get_content_type() == "application/json"
    yield "anthropic-version", headers["anthropic-version"] == "2023-06-01"
    yield "a model", isinstance(body.get("model"), str) and body["model"]
    yield "max_tokens", type(body.get("max_tokens")) is int and body["max_tokens"] > 0
    yield "no streaming or sampling fields", not body.keys() & {"stream", "temperature", "top_p", "top_k"}
    yield "tool_choice auto", body.get("tool_choice", {}).get("type") == "auto"
    yield from prompt_rules(request)


def prompt_rules(request):
    """Yield each rule that holds in any wire format, and whether the request keeps it."""
    body = request.body
    yield "exactly one tool", len(body.get("tools", [])) == 1
    yield "a legal tool name", re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", request.tool_name)
    schema = request.tool["input_schema"]
    yield "an object as the tool's input", schema.get("type") == "object" and not schema.keys() & {"anyOf", "oneOf"}
    yield "a schema without $ref", '"$ref": "' not in json.dumps(schema)
    roles = [message["role"] for message in body.get("messages", [])]
    yield "messages that start and end with the user", roles and roles[0] == roles[-1] == "user"
    yield "only user and assistant messages", set(roles) <= {"user", "assistant"}
    yield "text in every message", all(_text(message["content"]).strip() for message in body["messages"])
    yield "a load_nonce line in the second call", request.nonce or request.tool_name != "skill_invoke"


def _text(content):
    return content if isinstance(content, str) else "\n".join(block["text"] for block in content)
