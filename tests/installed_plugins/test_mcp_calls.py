"""Calls to an MCP server through the real client: what each failure means, and how a server is kept warm."""

import contextlib
import json
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import gevent
import psutil
import pytest

from sayso.errors import Refused, TryLater, Unreachable
from sayso.manifest import McpServer
from sayso_cli.kit.mcp_listing import read_listing
from sayso_shared.errors import PlainError
from sayso_shared.plugin_host.mcp import sessions, warm
from sayso_shared.plugin_host.mcp.calling import call_tool
from sayso_shared.plugin_host.mcp.errors import ToolFailed, ToolRefused
from sayso_shared.plugin_host.mcp.schemas import freeze_schema
from sayso_shared.plugin_host.mcp.sole_copy import SoleCopy
from sayso_shared.plugin_host.memory import MemoryMonitor
from tests.installed_plugins.moody_server import NOTHING, Moody
from tests.kit.waiting import PATIENCE

pytestmark = pytest.mark.slow

LOCKS = "FROM pg_locks JOIN pg_database ON oid = database WHERE locktype = 'advisory' AND datname = current_database()"
MOODY = [sys.executable, "-IS", str(Path(__file__).with_name("moody_server.py"))]


@pytest.fixture
def local(tmp_path):
    return McpServer("moody", [*MOODY, str(tmp_path)], secret="key", secret_variable="KEY", timeouts={"hang": 0.05})


@pytest.fixture
def remote(tmp_path):
    """A server on loopback, which fails each method in `failing` with that HTTP status."""
    moody, failing = Moody(tmp_path), {}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status = failing.get(message["method"]) if self.headers["Authorization"] == "Bearer right" else 401
            response = None if status else moody.answer(message)
            self.send_response(status or (200 if response else 202))
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(response).encode() if response else b"")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=[0.01]).start()
        server = McpServer("moody", url=f"http://127.0.0.1:{http.server_port}/mcp", secret="key")
        yield SimpleNamespace(server=server, failing=failing)
        http.shutdown()


@pytest.fixture
def workers(idle_database):
    """The warm servers of two workers."""
    generation = uuid.uuid4()
    workers = [warm.WarmServers(generation, MemoryMonitor(), idle_database.begin) for _ in range(2)]
    yield workers
    for servers in workers:
        servers.close()
    wait_for(lambda: all(each._places.counter == each._places._initial_value for each in workers))


@pytest.fixture
def servers(workers):
    return workers[0]


@pytest.fixture
def call(workers):
    def call(server, name, person=1, secret="right", is_read=False, worker=0):
        tool = SimpleNamespace(
            name=name, tool=name, schema=freeze_schema(NOTHING), destination="", is_read_tool=is_read
        )
        return call_tool(workers[worker], server, secret, person, tool, {})

    return call


def wait_for(condition):
    """Wait as gevent does, since servers are stopped by greenlets."""
    with gevent.Timeout(PATIENCE):
        while not condition():
            gevent.sleep(0.01)


def wait_for_end(pid):
    wait_for(lambda: not psutil.pid_exists(int(pid)))


def heard(folder, method):
    return [each for each in map(json.loads, (folder / "heard").read_text().splitlines()) if each["method"] == method]


def test_a_listing_follows_an_empty_cursor_and_ends_at_a_repeated_one(local, tmp_path):
    listing = read_listing(local, "Moody", "")
    assert [each.get("params", {}).get("cursor") for each in heard(tmp_path, "tools/list")] == [None, "", "last"]
    assert listing.instructions == "Count first."
    assert listing.tools["count"].annotations == {"readOnlyHint": True}
    assert listing.tools["bare"].schema == {}


def test_a_result_keeps_its_links_and_embedded_text_and_structured_content_once(call, local):
    lines = ["Found it.", "Plan: file:///plan.md", "file:///note.txt:", "Buy milk", "(image, not shown)", '{"size": 3}']
    assert call(local, "rich").splitlines() == lines
    assert call(local, "twice") == "Found it."


def test_an_error_has_the_servers_words_and_is_unknown_only_for_a_write_that_was_taken_up(call, local):
    for tool, words in {"fail": "No such file: <b>[secret]</b>", "reject": "Bad path"}.items():
        with pytest.raises(ToolFailed) as failed:
            call(local, tool, secret="notse")
        with pytest.raises(ToolRefused) as refused:
            call(local, tool, secret="notse", is_read=True)
        assert failed.value.words == refused.value.about == words
    with pytest.raises(ToolRefused, match="does not know this call"):
        call(local, "gone", secret="notse")


def test_401_and_403_are_refusals_that_say_so_and_another_status_is_not(call, remote):
    with pytest.raises(PlainError, match=r"answered 401 \(Unauthorized\). Check its secret"):
        read_listing(remote.server, "Moody", "wrong")
    with pytest.raises(ToolRefused, match="401"):
        call(remote.server, "count", secret="wrong")
    for status in (401, 403):
        remote.failing["tools/call"] = status
        with pytest.raises(ToolRefused, match=str(status)):
            call(remote.server, "count")
    remote.failing["tools/call"] = 502
    with pytest.raises(ToolFailed) as failed:
        call(remote.server, "count")
    assert failed.value.words == "HTTP 502"
    remote.failing["tools/list"] = 503
    with pytest.raises(Unreachable, match="503"):
        call(remote.server, "count")


def test_a_late_call_is_cancelled_and_its_server_stopped(call, local, tmp_path):
    call(local, "count")
    with pytest.raises(TimeoutError):
        call(local, "hang", worker=1)
    [_, sent] = heard(tmp_path, "tools/call")
    wait_for_end(sent["pid"])
    assert [each["params"]["requestId"] for each in heard(tmp_path, "notifications/cancelled")] == [sent["id"]]


def test_a_server_that_never_starts_is_sent_nothing(call, monkeypatch):
    monkeypatch.setattr(warm, "START_SECONDS", 0.05)
    with pytest.raises(Unreachable, match="took too long to start"):
        call(McpServer("mute", ["/bin/sh", "-c", "cat >/dev/null"]), "count")


def test_a_warm_server_serves_one_person_with_one_secret_and_is_checked_before_each_call(call, local, tmp_path):
    _, first = call(local, "count").split()
    assert [call(local, "count", worker=worker) for worker in (1, 0, 1)] == [f"{n} {first}" for n in (2, 3, 4)]

    count, second = call(local, "count", secret="another", worker=1).split()
    assert count == "1"
    wait_for_end(first)

    psutil.Process(int(second)).kill()
    assert call(local, "count", secret="another").startswith("1 ")

    (tmp_path / "changed").touch()
    with pytest.raises(Refused, match="has changed"):
        call(local, "count", secret="another")
    assert len(heard(tmp_path, "tools/call")) == 6


def test_a_copy_of_a_local_server_has_ended_before_the_next_starts(call, local, tmp_path, idle_database, monkeypatch):
    def take_turn(person, worker):
        count, pid = call(local, "count", person, worker=worker).split()
        assert {each["pid"] for each in heard(tmp_path, "tools/list") if psutil.pid_exists(each["pid"])} == {int(pid)}
        return count, pid

    # Whether the other copy is idle or in use, and another worker's or another person's.
    assert take_turn(1, 0)[0] == "1"
    turns = gevent.joinall([gevent.spawn(take_turn, 2, 1), gevent.spawn(take_turn, 3, 1)], raise_error=True)
    assert [turn.value[0] for turn in turns] == ["1", "1"]

    with idle_database.begin() as connection:  # A copy does not outlive its lock.
        connection.exec_driver_sql(f"SELECT pg_terminate_backend(pid) {LOCKS}")
    wait_for_end(turns[-1].value[1])

    monkeypatch.setattr(warm, "START_SECONDS", 0)
    with (
        contextlib.closing(SoleCopy(idle_database.begin, local.command, PATIENCE)),
        pytest.raises(TryLater, match="busy"),
    ):
        call(local, "count")
    assert len(heard(tmp_path, "tools/call")) == 3


def test_a_warm_server_stops_to_make_room_and_when_idle_and_with_its_generation(servers, call, local, monkeypatch):
    servers._places = gevent.lock.BoundedSemaphore(1)
    _, first = call(local, "count").split()
    calls = [gevent.spawn(call, local, "count", person) for person in (2, 3)]
    assert [each.get().split()[0] for each in calls] == ["1", "1"]
    assert not psutil.pid_exists(int(first))
    with monkeypatch.context() as patch:
        patch.setattr(warm, "IDLE_SECONDS", 0)
        wait_for_end(call(local, "count", person=3).split()[1])
    _, last = call(local, "count").split()
    servers.close()
    wait_for_end(last)


@pytest.mark.usefixtures("real_python")
def test_the_generations_monitor_ends_a_client_that_holds_too_much(call, local, tmp_path, monkeypatch):
    monkeypatch.setattr(sessions, "CLIENT_MEMORY", 1)
    monkeypatch.setattr("sayso_shared.plugin_host.memory.LOOK_SECONDS", 0)
    with pytest.raises(Unreachable):
        call(local, "count")
    assert not (tmp_path / "heard").exists()
