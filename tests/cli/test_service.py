import os
import plistlib
import re
import shlex
import shutil
import socket
import stat
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from sayso_cli.main import app
from sayso_cli.service import installing, launchd, systemd
from sayso_cli.service.definition import Definition
from sayso_cli.stores import reserving
from sayso_shared.errors import PlainError
from sayso_shared.settings.groups import CoreSettings, load
from tests.kit.waiting import free_port

AWKWARD = """a b%h $HOME ${X} "c" 'd' é\\"""
SECRET = f"s3cret {AWKWARD}\n`id`"
FAKE = Path(__file__).parents[1] / "fakes/service_managers.py"
ANALYZE = shutil.which("systemd-analyze")
UIDS = {"system": 0, "user": 1000, "mac": 501}


class Machine:
    """A machine with a fake service manager, and a shell in a folder with an awkward name."""

    def __init__(self, root, kind, patch):
        self.root, self.state, self.folder = root, root / "state", root / AWKWARD
        for folder in (self.state, self.folder, root / "bin"):
            folder.mkdir()
        self.set("booted", "session")
        for name in ("systemctl", "loginctl", "launchctl"):
            (root / "bin" / name).write_text(f"#!{sys.executable} -IS\n{FAKE.read_text()}")
        (root / "bin/uv").write_text(
            '#!/bin/sh\nprintf "%s\\0" "$SAYSO_MONITORING_PASSWORD" "$KEY" "$https_proxy" "$@"'
        )
        for program in (root / "bin").iterdir():
            program.chmod(0o755)
        self.home = root / f"home of {AWKWARD}"
        variables = {
            "PATH": root / "bin",
            "UV": root / "bin/uv",
            "HOME": self.home,
            "XDG_CONFIG_HOME": self.home / "config",
            "FAKE_MANAGER": self.state,
            "FAKE_UID": UIDS[kind],
            "SAYSO_HOME": root / "data",
            "SAYSO_PORT": free_port(),
            "SAYSO_WEB_PORT": free_port(),
            "SAYSO_MONITORING_PASSWORD": SECRET,
            "KEY": "s3cret-key",
            "https_proxy": "http://me:s3cret@127.0.0.1:9",
        }
        for name, value in variables.items():
            patch.setenv(name, str(value))
        patch.chdir(self.folder)
        Path(".env").write_text("SAYSO_MODEL_API_KEY=${KEY}\n")
        patch.setattr(systemd, "SYSTEM_UNITS", root / "system")
        patch.setattr("platform.system", lambda: "Darwin" if kind == "mac" else "Linux")
        for module in (systemd, launchd):
            patch.setattr(module, "os", SimpleNamespace(geteuid=lambda: UIDS[kind], EX_CONFIG=os.EX_CONFIG))

    def set(self, *facts):
        for fact in facts:
            (self.state / fact).touch()

    def running(self):
        return list(self.state.glob("running-*"))

    def files(self):
        """Return what an install has written, apart from the log."""
        found = [*self.home.rglob("*"), *(self.root / "system").glob("*")]
        return {path: path.read_bytes() for path in found if path.is_file() and path.suffix != ".log"}


@pytest.fixture
def kind():
    return "user"


@pytest.fixture
def machine(kind, tmp_path, monkeypatch):
    return Machine(tmp_path, kind, monkeypatch)


@pytest.fixture
def comes_up(database_url, monkeypatch):
    """Stands in for the Sayso that the fake manager does not start."""
    monkeypatch.setenv("SAYSO_DATABASE_URL", database_url)
    answers = iter([False])
    monkeypatch.setattr(installing, "is_listening", lambda *_: next(answers, True))


def service(*arguments):
    result = CliRunner().invoke(app, ["service", *arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def command_in(path):
    if path.suffix == ".plist":
        return plistlib.loads(path.read_bytes())["ProgramArguments"]
    return shlex.split(re.search("ExecStart=(.*)", path.read_text())[1].replace("%%", "%").replace("$$", "$"))


@pytest.mark.parametrize("kind", UIDS)
def test_a_service_gets_this_shells_settings_in_private_and_is_removed_whole(machine, kind, comes_up):
    printed = service("install", "--runtime", "3", "--print")
    assert (machine.files(), machine.running()) == ({}, [])

    said = service("install", "--runtime", "3").stdout
    manager = installing.manager_here()
    assert manager.log_command in said
    assert "sayso user login" in said
    assert manager.file.read_text() == printed.stdout
    assert "s3cret" not in printed.output + said
    assert stat.S_IMODE(manager.definition.variables_file.stat().st_mode) == 0o600
    assert (len(machine.running()), (machine.state / "lingering").exists()) == (1, kind == "user")

    password, key, proxy, *arguments = subprocess.check_output(command_in(manager.file), env={}, text=True).split("\0")
    assert (password, key, proxy) == (SECRET, "s3cret-key", os.environ["https_proxy"])
    assert arguments[:6] == ["run", "--project", str(Path(__file__).parents[2]), "sayso", "up", "--runtime=3"]

    service("remove")
    assert (machine.files(), machine.running()) == ({}, [])
    with pytest.raises(PlainError, match="has no service"):
        service("remove")


@pytest.mark.skipif(not ANALYZE and not os.environ.get("CI"), reason="systemd-analyze is not installed")
@pytest.mark.parametrize("kind", ["system", "user"])
def test_systemd_reads_the_unit_without_complaint(machine, kind):
    unit = machine.root / "sayso.service"
    unit.write_text(service("install", "--print").stdout)
    verify = [ANALYZE, "verify", f"--{kind}", "--man=no", "--recursive-errors=no", unit]
    env = {"XDG_RUNTIME_DIR": str(machine.state), "HOME": str(machine.state)}
    done = subprocess.run(verify, env=env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("kind", ["mac"])
def test_the_agent_runs_in_this_folder_and_is_not_restarted_after_a_bad_setting(machine, monkeypatch):
    agent = plistlib.loads(service("install", "--print").stdout.encode())
    assert (agent["WorkingDirectory"], agent["KeepAlive"]) == (str(machine.folder), {"SuccessfulExit": False})
    up = agent["ProgramArguments"][agent["ProgramArguments"].index("up") :]
    program = [sys.executable, "-c", "from sayso_cli.main import main; main()"]
    done = subprocess.run([*program, *up], env=os.environ | {"SAYSO_PORT": "x"}, capture_output=True, text=True)
    assert (done.returncode, done.stderr.split()[0]) == (0, "SAYSO_PORT")


def test_folders_of_one_name_have_different_services():
    assert Definition(Path("/a/bot")).name != Definition(Path("/b/bot")).name


@pytest.mark.parametrize(
    ("missing", "refused", "advice"),
    [
        ("booted", "", "your own process manager"),
        ("session", "", "not through su or sudo"),
        ("", "enable-linger", "sudo loginctl enable-linger 1000"),
        ("", "enable", "Access denied"),
    ],
)
def test_a_manager_that_is_absent_or_refuses_leaves_nothing_behind(machine, missing, refused, advice):
    (machine.state / missing).unlink() if missing else machine.set(f"refuse-{refused}")
    with pytest.raises(PlainError, match=advice):
        service("install")
    assert (machine.files(), machine.running()) == ({}, [])


def test_nothing_is_installed_beside_a_running_sayso_or_with_a_bad_setting(machine, monkeypatch):
    with reserving(load(CoreSettings)), pytest.raises(PlainError, match="already up"):
        service("install")
    monkeypatch.setenv("SAYSO_MODEL_TIMEOUT", "soon")
    with pytest.raises(PlainError, match="SAYSO_MODEL_TIMEOUT"):
        service("install")
    assert (machine.files(), machine.running()) == ({}, [])


@pytest.mark.parametrize("kind", ["system"])
def test_installing_again_replaces_the_service_or_leaves_it_as_it_was(machine, comes_up):
    service("install")
    before = machine.files()
    with socket.create_server(("127.0.0.1", load(CoreSettings).port)), pytest.raises(PlainError, match="in use"):
        service("install", "--executor", "2")
    assert (machine.files(), len(machine.running())) == (before, 1)
    service("install", "--executor", "2")
    assert (command_in(installing.manager_here().file)[-1], len(machine.running())) == ("--executor=2", 1)
