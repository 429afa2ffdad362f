"""`sayso understand` says what a new person's Sayso would do with each line, and stores nothing."""

import json
import os
import subprocess
import sys

import pytest

from tests.fakes import FakeModel
from tests.fakes.model_scripts import fails, propose, says
from tests.kit.commands import run_command

pytestmark = pytest.mark.slow


def test_the_interpreter_answers_every_line_in_order_with_no_database(tmp_path):
    operations = {
        "Remind me to call Jane on 14 May 2031": "create",
        "": None,
        "delete the dentist": "delete",
        "Remind me to go to the gym 3 times per week": "create",
        "mark 3 as done": "update",
        "x" * 1_000_000: None,
        "what's due tomorrow?": "read",
        "/help": None,
        "give 3 to Ben": "update",
        "Remind me to pay the caf\udce9\rbill": "create",
    }
    env = os.environ | {"SAYSO_HOME": str(tmp_path / "home"), "SAYSO_INSTALLED_PLUGINS": "true"}
    done = run_command(["understand", "--json", "--with", "Ben Okri"], env, "\ufeff" + "\r\n".join(operations))
    assert (done.returncode, done.stderr) == (0, "")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [row["operation"] for row in rows] == list(operations.values())
    assert rows[0] == {
        "text": "Remind me to call Jane on 14 May 2031",
        "plugin": "todo",
        "action": "propose_create",
        "input": {"description": "Call Jane", "date": "2031-05-14"},
        "operation": "create",
    }
    assert list(tmp_path.iterdir()) == []


def test_a_model_is_asked_line_by_line_and_neither_the_encoder_nor_numpy_is_loaded(tmp_path):
    with FakeModel() as model:
        model.on("stamps", propose(description="Buy stamps"))
        model.on("outage", fails(500))
        model.on("good day", says("Hello\nthere."))
        settings = {"HOME": tmp_path, "MODEL_URL": model.url, "MODEL_API_KEY": model.key}
        env = {f"SAYSO_{name}": str(value) for name, value in settings.items()}
        env |= {"SAYSO_MODEL_ALLOWED_HOSTS": "127.0.0.1", "HOME": str(tmp_path)}
        barred = "import sys; sys.modules.update(numpy=None, onnxruntime=None, huggingface_hub=None)"
        command = [sys.executable, "-c", f"{barred}; from sayso_cli.main import main; main()", "understand"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, env=env, cwd=tmp_path, text=True, **pipes) as process:

            def ask(text):
                print(text, file=process.stdin, flush=True)
                return process.stdout.readline()

            assert ask("outage").startswith("outage -> I cannot reach the model just now")
            assert ask("stamps") == 'stamps -> create: todo.propose_create {"description": "Buy stamps"}\n'
            assert "Hello there." in ask("good day")
    assert process.returncode == 1
    assert list(tmp_path.iterdir()) == []
