"""Adds tasks to Todoist. It runs a sync command once for each uuid, so a command whose reply is lost is sent again."""

import json
import uuid

import sayso
from sayso import Attempt, DueDay, Http, Line, Preview, Receipt, ask, show_day


class TodoistSettings(sayso.Settings):
    token: sayso.Secret = ""
    project_id: str = ""
    url: str = "https://api.todoist.com/api/v1"


class ProposeTask(sayso.Proposal):
    """Add one task to Todoist, with a due date if the person gives one."""

    permission = "plugin:todoist:use"
    requires = "token"
    success = "Added to Todoist"
    destination = "Todoist"
    recovery = "provider_idempotency"
    check = "Look for the task in Todoist."

    content: Line = ask("What should the task say?", max_length=500)
    date: DueDay | None = ask("When is it due?", default=None)

    def preview(self, settings: TodoistSettings) -> Preview:
        where = {"Project": settings.project_id or "Inbox", "Description": "A reference code"}
        return Preview("Todoist task", self._lines() | where)

    def execute(self, settings: TodoistSettings, attempt: Attempt, http: Http) -> Receipt:
        # `due.string` would have Todoist interpret text, and the task could then differ from its preview.
        due = {"due": {"date": self.date.isoformat()}} if self.date else {}
        project = {"project_id": settings.project_id} if settings.project_id else {}
        task = {"content": self.content, "description": f"ref {attempt.marker}", **due, **project}
        temp_id = str(uuid.uuid5(uuid.UUID(attempt.key), "task"))
        command = {"type": "item_add", "uuid": attempt.key, "temp_id": temp_id, "args": task}
        reply = http.request("POST", "/sync", form={"commands": json.dumps([command])})
        _check(reply.status, reply.retry_after)
        # A 200 says nothing of our command. Anything but its "ok" or a clear refusal leaves the outcome open.
        if (status := reply.json()["sync_status"][attempt.key]) != "ok":
            _check(status["http_code"], (status.get("error_extra") or {}).get("retry_after"))
            raise sayso.NoReply
        # A replay may leave the id out.
        return Receipt(self._lines(), str(reply.json().get("temp_id_mapping", {}).get(temp_id, attempt.marker)))

    def _lines(self) -> dict[str, str]:
        return {"Task": self.content} | ({"Due": show_day(self.date)} if self.date else {})


def _check(status: int, retry_after: float | None) -> None:
    if status == 429:
        raise sayso.TryLater("Todoist is over its limit just now.", seconds=retry_after)
    if status in (401, 403):
        raise sayso.Refused("Todoist does not allow this with its token. An admin needs to look at it.")
    if status in (400, 404):
        raise sayso.Refused("Todoist did not accept the task, or no longer has the project.")


plugin = sayso.define_plugin(
    id="todoist",
    version="1.0.0",
    display_name="Todoist",
    summary="Add a task to Todoist.",
    activation_hints=["Todoist"],
    examples=["Add to Todoist: renew the passport on Friday"],
    instructions="Use the person's words for the content, without the date. Leave out a date that they did not give.",
    settings=TodoistSettings,
    apis=[sayso.Api(url_setting="url", secret="token")],
    actions=[ProposeTask],
)
