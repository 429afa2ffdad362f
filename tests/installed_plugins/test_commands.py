"""`sayso plugin`, and `sayso PLUGIN COMMAND`."""

import json
import os
import pty
import subprocess
import sys
import zipfile

from tests.fakes.server import Server, answer
from tests.installed_plugins import sample
from tests.kit.commands import Command


def installed(run):
    return {each["id"]: each for each in json.loads(run("plugin", "list", "--json")) if not each["built_in"]}


def marking(path):
    """Source that leaves a file behind when it is imported."""
    return f"open({str(path)!r}, 'w').close()"


def test_a_plugin_is_reviewed_installed_updated_and_removed_and_none_of_its_code_runs(run, tmp_path):
    mark = tmp_path / "imported"
    first, second = (sample.built(tmp_path, version=each, extra=marking(mark)) for each in ("1.0.0", "1.1.0"))
    second = second.rename(first.with_name(second.name))
    mark.unlink()

    token = json.loads(run("plugin", "review", first, "--json"))["token"]
    assert f"add --token {token}" in run("plugin", "install", first, stdin="y\n", fails=True)
    stale = run("plugin", "install", second, "--token", token, fails=True)
    assert "sample 1.1.0" in stale
    assert "not a sandbox" in stale
    assert installed(run) == {}

    assert "configure sample --secret token" in run("plugin", "install", first, "--token", token)
    assert "Updated sample to 1.1.0" in run("plugin", "update", second)
    assert installed(run)["sample"]["version"] == "1.1.0"
    rows = [line.split() for line in run("plugin", "list").splitlines()]
    assert (rows[1][2], rows[-1]) == ("built-in", ["sample", "1.1.0", "installed", "-", "token"])

    assert "--copies" in run("sample", "send-report", "--help")
    assert "Send 100% of a report." in run("sample")
    run("plugin", "remove", "sample")
    assert installed(run) == {}
    assert not mark.exists()


def test_a_changed_or_misnamed_archive_is_refused_before_any_of_its_code_runs(run, tmp_path):
    path, mark = sample.built(tmp_path), tmp_path / "imported"
    token = json.loads(run("plugin", "review", path, "--json"))["token"]
    with zipfile.ZipFile(path) as good, zipfile.ZipFile(changed := tmp_path / path.name, "w") as bad:
        for name in good.namelist():
            bad.writestr(name, marking(mark) if name.endswith(".py") else good.read(name))
    misnamed = path.rename(path.with_name("samples-1.0.0.zip"))
    assert "changed since it was signed" in run("plugin", "install", changed, "--token", token, fails=True)
    assert "must start with sample-" in run("plugin", "install", misnamed, "--token", token, fails=True)
    assert installed(run) == {}
    assert not mark.exists()


def test_in_a_terminal_install_shows_the_review_and_asks(sayso, run, tmp_path):
    command = ["plugin", "install", sample.built(tmp_path)]
    keyboard, terminal = pty.openpty()
    with os.fdopen(keyboard, "wb"), os.fdopen(terminal, "rb"):
        for typed, ids in ((b"\n", []), (b"y\n", ["sample"])):
            os.write(keyboard, typed)
            (output := tmp_path / "output").write_text("")
            Command(command, sayso.env, output, os.devnull, stdin=os.ttyname(terminal)).wait()
            said = output.read_text()
            assert said.index("Create todos") < said.index("Allow this? [y/N]")
            assert list(installed(run)) == ids


def test_only_list_and_remove_work_while_installed_plugins_are_off(run, install, monkeypatch):
    path = install("sample", sample.source())
    monkeypatch.delenv("SAYSO_INSTALLED_PLUGINS")
    for command in ("review", "install", "update", "configure", "retry-install"):
        assert "SAYSO_INSTALLED_PLUGINS=true" in run("plugin", command, path, fails=True)
    assert "No such command" in run("sample", "send-report", fails=True)
    run("plugin", "remove", "sample")
    assert installed(run) == {}


def test_a_command_gets_its_options_its_attachment_and_its_secret(sayso, run, install, tmp_path):
    install("sample", sample.source())
    (report := tmp_path / "report.txt").write_text("All is well.")
    calls = []
    with Server(lambda incoming: calls.append(incoming) or answer(200, {"id": "r1\x1b[2J"})) as service:
        given = [f"url={service.url}", "size=3", "--secret", "token", "--attach", f"report={report}"]
        run("plugin", "configure", "sample", *given, stdin="hunter2\n")
        options = ["--to", "007", "--copies", "2", "--loud", "--tags", "a", "--tags", "b"]
        assert sayso.cli("sample", "send-report", *options) == "Sent r1\\x1b[2J\n"
    [call] = calls
    assert call.headers["Authorization"] == "Bearer hunter2"
    assert json.loads(call.body) == {"to": "007", "copies": 2, "loud": True, "tags": ["a", "b"], "body": "All is well."}

    shown = run("plugin", "configure", "sample")
    assert {("token", "(secret)"), ("size", "3")} <= {tuple(line.split()[:2]) for line in shown.splitlines()}
    assert "report (12 bytes)" in shown
    assert "hunter2" not in shown


def test_a_mistake_gets_one_sentence_that_says_what_to_do(run, install):
    install("sample", sample.source())
    for arguments, said in [
        ("plugin configure sample token=hunter2", "use --secret token"),
        ("plugin configure sample --secret greeting", "it has token"),
        ("plugin configure sample greeting", "NAME=VALUE"),
        ("plugin configure sample --attach a=absent", "could not use absent"),
        ("plugin install .", "`sayso plugin build .`"),
        ("sample send-report --to a --copies 0", "failed with ZeroDivisionError at sample/__init__.py:"),
        ("plugin retry-install sample", "it has none"),
        ("plugin add-mcp sample -- true", "choose another id"),
        ("sample send-report", "required: --to"),
        ("sample send-report --to a --copies many", "--copies must be a whole number"),
        ("sample send-report --to a --tags c", '--tags must be one of ["a","b"]'),
        ("sample send-report --to nobody", "There is no such reader."),
        ("sample send-report --to a", "no such attachment"),
        ("sample greet", "invalid choice"),
        ("usr", "Did you mean 'user'"),
    ]:
        assert said in run(*arguments.split(), fails=True)


def test_a_built_in_command_wins_over_a_plugin_of_its_name(run, install):
    install("user", sample.source(id="user"))
    assert "No such command" in run("user", "send-report", "--to", "a", fails=True)


def test_help_does_not_load_the_database_or_the_settings(sayso):
    script = (
        "import sys; from sayso_cli.main import app;"
        " app(['plugin', '--help'], standalone_mode=False); print(*sys.modules)"
    )
    said = subprocess.run([sys.executable, "-c", script], env=sayso.env, capture_output=True, text=True, check=True)
    assert "retry-install" in said.stdout
    assert not {"sqlalchemy", "sayso_shared.settings.groups", "gevent"} & set(said.stdout.split())
