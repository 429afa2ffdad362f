"""Todoist's `/sync`, for `item_add` alone. A uuid runs once, and its replay leaves the task's id out."""

import json
import re
import uuid
from urllib.parse import parse_qs

from tests.fakes.server import HangUp, Server, answer

TOKEN = "fake-todoist-token-0123456789"
PROJECTS = ("6Inbox", "6Work")


def drop(*, acts_first):
    def fault(act):
        if acts_first:
            act()
        raise HangUp

    return fault


def fail(status):
    return lambda act: answer(status, {"error": "Todoist's own words.", "http_code": status})


class FakeTodoist(Server):
    """`faults` are used up in order. `violations` are requests that could differ from their preview."""

    def __init__(self):
        super().__init__(self._respond_to)
        self.token, self.tasks, self.commands, self.faults, self.violations = TOKEN, [], [], [], []
        self._ran = {}

    def _respond_to(self, request):
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return answer(401, {"error_tag": "UNAUTHORIZED", "http_code": 401})
        try:
            assert (request.method, request.path) == ("POST", "/api/v1/sync")
            assert request.headers.get_content_type() == "application/x-www-form-urlencoded"
            [command] = json.loads(parse_qs(request.body.decode(), strict_parsing=True)["commands"][0])
            _check(command)
            assert self._ran.get(command["uuid"], command) == command, "A uuid came again with other arguments."
        except (AssertionError, ValueError, KeyError) as violation:
            self.violations.append(repr(violation))
            return answer(400, {"error_tag": "BAD_REQUEST", "http_code": 400})
        self.commands.append(command)
        return self.faults.pop(0)(lambda: self._run(command)) if self.faults else self._run(command)

    def _run(self, command):
        status, ids = "ok", {}
        if command["args"].get("project_id", PROJECTS[0]) not in PROJECTS:
            status = {"error_tag": "PROJECT_NOT_FOUND", "error_code": 21, "error": "No project", "http_code": 404}
        elif command["uuid"] not in self._ran:
            self._ran[command["uuid"]] = command
            self.tasks.append({"id": f"6X{len(self.tasks)}", "project_id": PROJECTS[0]} | command["args"])
            ids = {command["temp_id"]: self.tasks[-1]["id"]}
        return answer(200, {"sync_status": {command["uuid"]: status}, "temp_id_mapping": ids})


def _check(command):
    task = command["args"]
    assert command.keys() == {"type", "uuid", "temp_id", "args"}
    assert command["type"] == "item_add"
    assert uuid.UUID(command["uuid"]) != uuid.UUID(command["temp_id"])
    assert task.keys() <= {"content", "description", "due", "project_id"}
    assert 1 <= len(task["content"]) <= 500
    if "due" in task:
        assert task["due"].keys() == {"date"}
        assert re.fullmatch(r"\d{4}-\d\d-\d\d", task["due"]["date"])
