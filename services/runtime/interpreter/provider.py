"""Turns a wish into the tool calls of the two turns."""

import datetime

from services.runtime.interpreter import replies
from services.runtime.interpreter.conversation import understand
from services.runtime.interpreter.wishes import Reply, Todo
from services.runtime.provider import SELECT_TOOL, Request, ToolCall

PLUGIN = "todo"
ACTION = "propose_create"


class Interpreter:
    """Keeps no state: both calls read the same situation, and so reach the same wish."""

    name = "built-in"
    model = "interpreter"

    def ask(self, request: Request) -> ToolCall | str:
        situation = request.situation
        drafts = [draft for draft in situation.drafts if (draft.plugin, draft.action) == (PLUGIN, ACTION)]
        wish = understand(situation.said, drafts, situation.earlier)
        if isinstance(wish, Reply):
            return wish.text
        if PLUGIN not in situation.catalog:
            return replies.NO_TODOS.text
        if request.tool["name"] == SELECT_TOOL:
            return ToolCall({"plugin": PLUGIN})
        call = {"plugin": PLUGIN, "action": ACTION, "input": _fields(wish), "load_nonce": situation.nonce}
        return ToolCall(call | {"revises": wish.revises} if wish.revises else call)


def _fields(todo: Todo) -> dict[str, str]:
    fields = {"description": todo.description} if todo.description else {}
    if isinstance(todo.date, datetime.date):
        fields["date"] = todo.date.isoformat()
    elif todo.date and todo.revises:
        fields["date"] = ""  # Left out, the draft would keep its old date.
    return fields
