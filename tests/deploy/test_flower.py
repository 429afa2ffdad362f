"""`sayso up --flower` shows workers, queues and tasks, to this machine alone."""

import contextlib
import re

import httpx
import pytest

from sayso_cli.launcher.checks import check_flower
from sayso_shared.errors import PlainError
from sayso_shared.settings.groups import MonitoringSettings
from sayso_shared.workers.doorbells import KINDS
from tests.kit.waiting import free_port, until


def test_flower_shows_each_kind_of_worker_and_task_and_no_private_text(own_sayso, monkeypatch):
    monkeypatch.setenv("FLOWER_UNAUTHENTICATED_API", "true")
    port = free_port()
    sayso = own_sayso("--flower", flower_port=port)
    chat = sayso.person()

    def get(path, **headers):
        return httpx.get(f"http://127.0.0.1:{port}{path}", headers=headers, trust_env=False, verify=False)

    def workers():
        with contextlib.suppress(httpx.NetworkError, httpx.RemoteProtocolError):
            return {worker["hostname"].partition("@")[0] for worker in get("/workers?json=1").json()["data"]}

    def tasks_after_a_journey():
        chat.add("canary")
        shown = get("/tasks/datatable?draw=1&start=0&length=1000&order[0][column]=0&columns[0][data]=name").text
        return all(name in shown for name in ("runtime.turn", "executor.attempt", "notifier.delivery")) and shown

    until(lambda: workers() == set(KINDS), explain=sayso.explain)
    assert "canary" not in until(tasks_after_a_journey)
    assert all(re.search(rf">\s*{kind}\s*<", get("/broker").text) for kind in KINDS)

    api = get("/api/tasks", Origin="https://other.example")
    assert (api.status_code, api.headers.get("Access-Control-Allow-Origin")) == (401, None)
    assert get("/workers", Host="other.example").status_code == 403

    sayso.process.kill()
    until(lambda: workers() is None, explain=lambda: "Flower outlived its launcher.")


@pytest.mark.parametrize("settings", [{"flower_host": "0.0.0.0"}, {"monitoring_password": "pässword"}])
def test_flower_refuses_to_start_without_a_password_that_protects_it(settings):
    with pytest.raises(PlainError, match="SAYSO_MONITORING_PASSWORD"):
        check_flower(MonitoringSettings(**settings))
