import json
import os
import re
import signal
import socket
import subprocess
import sys
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from sayso_cli.launcher.supervisor import RESTART_DELAYS
from sayso_cli.stores import Postgres, running
from sayso_shared.settings.groups import CoreSettings
from tests.cli.conftest import Shell, is_alive
from tests.kit.stores import sql
from tests.kit.waiting import until

pytestmark = pytest.mark.slow


def answers(port, path):
    try:
        with urllib.request.urlopen(f"http://127.0.0.1:{port}{path}"):
            return True
    except OSError:
        return False


def wait_until_ready(shell):
    until(lambda: answers(shell.settings["port"], "/readyz"), explain=shell.log.read_text)


@pytest.fixture(scope="module")
def used(tmp_path_factory):
    """A home on which two commands raced to be the first."""
    shell = Shell(tmp_path_factory.mktemp("used"))
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda name: shell.output("user", "add", name), ["Ann", "Bo"]))
    return shell


def test_a_first_start_signs_an_admin_in_restarts_what_dies_and_stops_cleanly(shell):
    launcher = shell.up("--executor", "2")
    assert re.search(rf"http://127.0.0.1:{shell.settings['web_port']}/login/\w+", shell.log.read_text())
    assert answers(shell.settings["web_port"], "/healthz")
    assert sql(Postgres(shell.home).url, "SELECT name, role FROM people") == [("admin", "admin")]
    assert "already up" in shell.refusal("up")
    assert len(shell.pids("executor")) == 2

    for kind in ("ingress", "postgres", "redis"):
        os.kill(shell.pids(kind)[0], signal.SIGKILL)
        until(lambda kind=kind: len(shell.pids(kind)) == 2, explain=shell.log.read_text)
    wait_until_ready(shell)

    family = psutil.Process(launcher.pid).children(recursive=True)
    launcher.send_signal(signal.SIGINT)
    assert launcher.wait() == 0
    assert not any(map(is_alive, family))
    assert Postgres(shell.home).log.read_text().endswith("database system is shut down\n")


def test_commands_share_a_fresh_home_and_leave_nothing_running(used):
    assert {person["name"] for person in json.loads(used.output("user", "list", "--json"))} == {"Ann", "Bo"}
    assert not Postgres(used.home).responds()


def test_up_waits_for_a_command_that_has_the_stores_and_takes_its_children_along_when_killed(used):
    with used:
        with running(CoreSettings(home=used.home), redis=False) as urls:
            sql(urls.database, "UPDATE people SET role = 'admin', signed_in_at = now()")
            launcher = used.spawn("up")
            used.wait_for("Waiting for another Sayso command")
        used.wait_for("Sayso is up")
        assert "/login/" not in used.log.read_text()
        family = psutil.Process(launcher.pid).children(recursive=True)
        os.kill(used.pids("executor")[0], signal.SIGSTOP)
        launcher.kill()
        until(lambda: not any(map(is_alive, family)))


def test_one_service_runs_alone(used):
    with used:
        service = used.spawn("run", "web")
        until(lambda: answers(used.settings["web_port"], "/healthz"), explain=used.log.read_text)
        service.terminate()
        assert service.wait() == 0
    assert not Postgres(used.home).responds()


def test_a_bad_setting_or_a_busy_port_stops_the_start_by_name(shell):
    done = shell.run("up", model_timeout="soon", databse_url="postgresql://")
    assert (done.returncode, re.findall(r"^SAYSO_\w+", done.stderr, re.MULTILINE)) == (
        os.EX_CONFIG,
        ["SAYSO_DATABSE_URL", "SAYSO_MODEL_TIMEOUT"],
    )
    assert "SAYSO_PLUGINS_OFF" in shell.refusal("up", plugins_off="nothing")
    with socket.create_server(("127.0.0.1", shell.settings["web_port"])):
        assert "SAYSO_WEB_PORT" in shell.refusal("up")
    assert not Postgres(shell.home).data.exists()


def supervised(job):
    """A launcher whose one service runs this line of Python."""
    script = f"""
import signal, sys, time
from sayso_cli.launcher.forks import Fork
from sayso_cli.launcher.supervisor import supervise
from sayso_shared.errors import PlainError
from sayso_shared.logs import configure_logs
def job(): {job}
configure_logs("launcher", "warning")
sys.exit(not supervise([], [Fork("job", job)]))
"""
    return subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, text=True)


def test_a_service_that_needs_the_operator_stops_the_launcher():
    with supervised("raise PlainError('Put it right.')") as launcher:
        assert (launcher.stderr.read(), launcher.wait()) == ("Put it right.\n", 1)


def test_a_service_that_keeps_crashing_is_restarted_ever_more_slowly_and_its_error_is_not_quoted():
    with supervised("raise ValueError('private words')") as launcher:
        log = "".join(launcher.stderr.readline() for _ in range(6))
        launcher.terminate()
    assert tuple(map(float, re.findall(r"restart_in=(\S+)", log))) == RESTART_DELAYS[:3]
    assert "private words" not in log


def test_a_second_ctrl_c_kills_a_service_that_will_not_stop():
    say = "print(file=sys.stderr)"
    with supervised(f"signal.signal(signal.SIGTERM, lambda *_: {say}); {say}; time.sleep(99)") as launcher:
        for _ in range(2):
            launcher.stderr.readline()
            assert launcher.poll() is None
            launcher.send_signal(signal.SIGINT)
        assert launcher.wait(timeout=10) == 0
