import json

import pytest

from sayso.testing import Host, reply

from . import plugin


class Todoist:
    """Runs each uuid once, and gives the id only then."""

    def __init__(self):
        self.tasks = {}

    def __call__(self, request):
        [command] = json.loads(request.form["commands"])
        ids = {} if command["uuid"] in self.tasks else {command["temp_id"]: "6Xa"}
        self.tasks.setdefault(command["uuid"], command["args"])
        return reply({"sync_status": {command["uuid"]: "ok"}, "temp_id_mapping": ids})


def command_error(http_code):
    def answer(request):
        [command] = json.loads(request.form["commands"])
        return reply({"sync_status": {command["uuid"]: {"error": "Its own words", "http_code": http_code}}})

    return answer


def propose(http, **settings):
    host = Host(plugin, settings={"token": "t0ken", **settings}, http=http)
    return host, host.preview("propose_task", content="Call Jane tomorrow #work", date="2031-05-20")


def test_the_task_is_exactly_what_the_preview_shows():
    host, draft = propose(todoist := Todoist(), project_id="6Pr")
    assert (draft.lines["Due"], draft.lines["Project"]) == ("Tuesday 2031-05-20", "6Pr")
    assert host.approve(draft).receipt.reference == "6Xa"
    [task] = todoist.tasks.values()
    assert task.pop("description") == f"ref {draft.attempt.marker}"
    assert task == {"content": "Call Jane tomorrow #work", "due": {"date": "2031-05-20"}, "project_id": "6Pr"}


@pytest.mark.parametrize("interrupt", [None, "before", "after"])
def test_an_interrupted_or_repeated_approval_makes_one_task(interrupt):
    host, draft = propose(todoist := Todoist())
    assert host.approve(draft, interrupt=interrupt).state == "succeeded"
    assert host.repeat(draft).state == "succeeded"
    assert len(todoist.tasks) == 1
    assert all(request == host.requests[0] for request in host.requests)


@pytest.mark.parametrize(
    ("http", "state", "tries"),
    [
        (lambda request: reply(status=401), "failed_safe", 1),
        (lambda request: reply(status=429), "failed_safe", 5),
        (command_error(400), "failed_safe", 1),
        (command_error(500), "outcome_unknown", 5),
        (lambda request: reply(status=503), "outcome_unknown", 5),
        (lambda request: reply({"sync_status": {}}), "outcome_unknown", 5),
    ],
)
def test_only_a_clear_refusal_counts_as_nothing_added(http, state, tries):
    host, draft = propose(http)
    assert (host.approve(draft).state, len(host.requests)) == (state, tries)
