"""The plugin guide's code and commands, as they are written there."""

import os
import re
import shlex
from pathlib import Path

import pytest

from tests.installed_plugins.conftest import wait_for_generations
from tests.kit.commands import run_command
from tests.kit.plugins import write_plugin

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs" / "plugins.md").read_text()
BLOCKS = [block.partition("\n") for block in re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)]
FILES = {Path(first.removeprefix("# ")): code for first, _, code in BLOCKS}


def passes_its_tests(folder):
    done = run_command(["plugin", "test", folder], os.environ.copy())
    assert done.returncode == 0, done.stdout + done.stderr
    return " passed" in done.stdout


@pytest.mark.parametrize("id", sorted({path.parent.name for path in FILES}))
def test_each_plugin_in_the_guide_passes_its_tests(tmp_path, id):
    files = {path.name: code for path, code in FILES.items() if path.parent.name == id}
    assert passes_its_tests(write_plugin(tmp_path, id, files))


def test_the_todoist_example_passes_its_tests():
    assert passes_its_tests(ROOT / "examples" / "todoist")
    assert passes_its_tests(ROOT / "examples" / "github")


def test_the_guides_commands_lead_from_nothing_to_an_approved_action(sayso, tmp_path, monkeypatch):
    chat = sayso.person("admin")
    monkeypatch.chdir(tmp_path)
    *kit, install = (shlex.split(line)[1:] for line in re.search(r"```sh\n(.*?)```", GUIDE, re.DOTALL)[1].splitlines())
    archive = [sayso.cli(*command) for command in kit][-1].splitlines()[-1]
    assert archive == install[-1]
    sayso.cli(*install, "--token", re.search(r"Token: (\S+)", sayso.cli("plugin", "review", archive))[1])
    wait_for_generations(sayso)
    question = chat.say("/followup Jane")
    assert "On which date?" in question.text
    chat.tap(question, next(iter(question.buttons)))
    chat.tap(chat.last, "Approve")
    assert [description for description, _ in chat.todos()] == ["Follow up with Jane"]


def test_the_guides_resolving_action_runs_in_a_real_sayso(chat, install):
    install("tidy", FILES[Path("tidy/__init__.py")])
    chat.add("call Jane", chat.day())
    chat.add("call Joe", chat.day())
    chat.tap(chat.ask("tidy", "overdue"), "Drop #2")
    chat.tap(chat.last, "Approve")
    assert chat.todos() == [("call Jane", chat.day())]
