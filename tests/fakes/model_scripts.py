"""How the fake model answers. A script takes a ModelRequest and returns a JSON body for status 200, or a raw answer."""

import itertools
import re
from dataclasses import dataclass, replace

from tests.fakes.server import answer, drip

THINKING = {"type": "thinking", "thinking": "The person wants something done.", "signature": ""}


def text(words):
    return {"type": "text", "text": words}


def tool_use(name, arguments):
    return {"type": "tool_use", "id": "call_1", "name": name, "input": arguments}


def reply(*blocks, **fields):
    """A message made of exactly these blocks."""
    used_tool = any(block.get("type") == "tool_use" for block in blocks)
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "glm-5.3",
        "stop_reason": "tool_use" if used_tool else "end_turn",
        "content": list(blocks),
        "usage": {"input_tokens": 45, "output_tokens": 80},
    } | fields


@dataclass(frozen=True)
class Proposal:
    arguments: dict

    def but(self, **arguments):
        """Override arguments of the second call, such as `load_nonce` or `plugin`. None leaves one out."""
        return by_call(load=self, invoke=replace(self, arguments=self.arguments | arguments))

    def invocation(self, request):
        arguments = {"load_nonce": request.nonce} | self.arguments
        return tool_use("skill_invoke", {name: value for name, value in arguments.items() if value is not None})

    def __call__(self, request):
        load = tool_use("skill_load", {"plugin": self.arguments["plugin"]})
        return reply(THINKING, text("I'll prepare that."), load if request.is_load else self.invocation(request))


def propose(plugin="todo", action="propose_create", revises=None, unset=None, **input):
    """Load the plugin in the first call, and invoke the action with the right nonce in the second."""
    return Proposal({"plugin": plugin, "action": action, "input": input, "revises": revises, "unset": unset})


def says(words):
    return lambda _: reply(THINKING, text(words))


def fails(status, body=None):
    """`body` is JSON, or bytes."""
    error = {"type": "error", "error": {"type": "api_error", "message": "The provider's own words."}}
    return lambda _: answer(status, error if body is None else body)


def drips():
    return lambda _: drip()


def by_call(*, load, invoke):
    return lambda request: (load if request.is_load else invoke)(request)


def sequence(*scripts):
    """One script for each request, and the last for all that follow. A proposal takes two requests."""
    upcoming = itertools.chain(scripts, itertools.repeat(scripts[-1]))
    return lambda request: next(upcoming)(request)


def in_steps(*scripts):
    """One script for each step of a request that goes on, chosen by how many steps the model is told are behind it."""

    def run(request):
        taken = request.last_user_text.partition("Steps so far: ")[2]
        return scripts[len(re.findall(r"\w+\.[\w*]+ \(", taken))](request)

    return run


def held(gate, script):
    """Wait until the gate is released, then follow the script."""

    def run(request):
        gate.pass_through()
        return script(request)

    return run


def unscripted(request):
    if asked := re.findall(r"Remind me to (.+?) on (\d{4}-\d{2}-\d{2})", request.last_user_text):
        description, date = asked[-1]
        return propose(description=description, date=date)(request)
    return says("What should I remind you of, and when?")(request)
