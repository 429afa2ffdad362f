"""The Todoist example, installed in a running Sayso."""

from pathlib import Path

import pytest

from sayso_cli.kit.building import build
from tests.fakes.todoist import FakeTodoist, drop, fail
from tests.installed_plugins.conftest import install_archive, reconfigure

EXAMPLE = Path(__file__).parents[2] / "examples" / "todoist"
# Never build this again: it shows that each release still runs what the first one built.
FIRST_RELEASE = Path(__file__).with_name("data") / "todoist-1.0.0.zip"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("todoist")
    return build(EXAMPLE, folder / "key.pem", folder)


@pytest.fixture
def todoist(sayso):
    with FakeTodoist() as todoist:
        yield todoist
    assert todoist.violations == []
    assert todoist.token not in sayso.log


def connect(sayso, archive, todoist, **settings):
    install_archive(sayso, archive, url=f"{todoist.url}/api/v1", token=todoist.token, **settings)


def add(chat, **input):
    chat.tap(chat.ask("todoist", "propose_task", **input), "Approve")
    return chat.rows("attempts")[-1]


def test_the_task_is_what_the_preview_showed(sayso, chat, archive, todoist):
    connect(sayso, archive, todoist, project_id="6Work")
    preview = chat.ask("todoist", "propose_task", content="Call Jörg & co tomorrow", date="2031-05-20")
    assert "Task: Call Jörg & co tomorrow\nDue: Tuesday 2031-05-20\nProject: 6Work" in preview.text
    assert todoist.commands == []
    chat.tap(preview, "Approve")
    [attempt] = chat.rows("attempts")
    task = {"content": "Call Jörg & co tomorrow", "due": {"date": "2031-05-20"}, "project_id": "6Work"}
    assert todoist.tasks == [task | {"id": "6X0", "description": f"ref {attempt.id.hex[-16:]}"}]
    assert attempt.receipt == {"reference": "6X0"}
    assert chat.last.text.startswith("Added to Todoist\n")


def test_the_same_command_is_sent_again_until_it_is_answered_and_makes_one_task(sayso, chat, archive, todoist):
    connect(sayso, archive, todoist)
    todoist.faults += [drop(acts_first=True), fail(503)]
    assert add(chat, content="Renew the passport").state == "succeeded"
    assert (len(todoist.commands), len(todoist.tasks)) == (3, 1)
    todoist.faults += [drop(acts_first=False)]
    assert add(chat, content="Renew the passport").state == "succeeded"
    assert len(todoist.tasks) == 2


def test_a_refusal_fails_safely_even_inside_a_200(sayso, chat, archive, todoist):
    connect(sayso, archive, todoist, project_id="6Gone")
    assert add(chat, content="one").state == "failed_safe"
    assert "no longer has the project" in chat.last.text
    reconfigure(sayso, "todoist", token="revoked")
    assert add(chat, content="two").state == "failed_safe"
    assert "token" in chat.last.text
    assert todoist.tasks == []


def test_an_archive_from_the_first_release_still_runs(sayso, chat, todoist):
    connect(sayso, FIRST_RELEASE, todoist)
    assert add(chat, content="Still works", date="2031-05-20").state == "succeeded"
    assert [task["content"] for task in todoist.tasks] == ["Still works"]
    assert add(chat, content="With an empty date", date="").state == "succeeded"
    assert "due" not in todoist.tasks[-1]
