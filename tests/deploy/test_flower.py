"""`sayso up --flower` shows the real work, and to this machine alone."""

import contextlib
import re

import httpx
import pytest

from sayso_cli.launcher.checks import check_flower
from sayso_shared.errors import PlainError
from sayso_shared.settings.groups import MonitoringSettings
from sayso_shared.workers.doorbells import KINDS
from tests.fakes import Gate
from tests.fakes.model_scripts import fails, held
from tests.fakes.telegram_faults import refuse
from tests.kit.waiting import free_port, until


def test_flower_shows_the_work_that_postgres_holds_and_no_private_text(own_sayso, monkeypatch):
    monkeypatch.setenv("FLOWER_UNAUTHENTICATED_API", "true")
    port = free_port()
    sayso = own_sayso("--flower", flower_port=port, model_concurrency=1)
    chat, other = sayso.person(), sayso.person()

    def get(path, **headers):
        return httpx.get(f"http://127.0.0.1:{port}{path}", headers=headers, trust_env=False, verify=False)

    def workers():
        with contextlib.suppress(httpx.NetworkError, httpx.RemoteProtocolError):
            return {worker["hostname"].partition("@")[0]: worker for worker in get("/workers?json=1").json()["data"]}

    def tasks():
        shown = get("/tasks/datatable?draw=1&start=0&length=1000&order[0][column]=0&columns[0][data]=name")
        assert "canary" not in shown.text
        return sorted((task["name"], task["args"], task["state"], task["result"]) for task in shown.json()["data"])

    until(lambda: set(workers() or ()) == set(KINDS), explain=sayso.explain)
    with Gate() as gate:
        chat.send("canary one", held(gate, fails(503)))
        gate.wait_for_call()
        other.send("Remind me to canary on 2031-05-20")
        until(lambda: tasks() == [("runtime.turn", f"m{chat.id}_1", "STARTED", None)], explain=tasks)
        assert workers()["runtime"]["active"] == 1
        page = get(f"/worker/{workers()['runtime']['hostname']}").text
        assert f"m{chat.id}_1" in page
        assert "runtime.look" not in page
        row = re.search(r'<tr id="runtime">(.*?)</tr>', get("/broker").text, re.DOTALL)[1]
        assert re.findall(r">\s*(\d+)\s*<", row) == ["2", "1", "1", "1"]  # All, in flight, not begun, workers.
    chat.settle()
    other.tap(other.settle(), "Approve")
    sayso.telegram.fail("sendMessage", refuse(403, "Forbidden: bot was blocked by the user"))
    chat.send("/help")
    expected = [
        ("runtime.turn", f"m{chat.id}_1", "FAILURE", "model_unavailable"),
        ("notifier.delivery", f"m{chat.id}_1", "SUCCESS", "sent"),
        ("runtime.turn", f"m{chat.id}_2", "SUCCESS", "answered"),
        ("notifier.delivery", f"m{chat.id}_2", "FAILURE", "blocked"),
        ("runtime.turn", f"m{other.id}_1", "SUCCESS", "answered"),
        ("executor.attempt", f"m{other.id}_1", "SUCCESS", "succeeded"),
        *[("notifier.delivery", f"m{other.id}_1", "SUCCESS", "sent")] * 2,
    ]
    until(lambda: tasks() == sorted(expected), explain=tasks)

    api = get("/api/tasks", Origin="https://other.example")
    assert (api.status_code, api.headers.get("Access-Control-Allow-Origin")) == (401, None)
    assert get("/workers", Host="other.example").status_code == 403

    sayso.process.kill()
    until(lambda: workers() is None, explain=lambda: "Flower outlived its launcher.")


@pytest.mark.parametrize("settings", [{"flower_host": "0.0.0.0"}, {"monitoring_password": "pässword"}])
def test_flower_refuses_to_start_without_a_password_that_protects_it(settings):
    with pytest.raises(PlainError, match="SAYSO_MONITORING_PASSWORD"):
        check_flower(MonitoringSettings(**settings))
