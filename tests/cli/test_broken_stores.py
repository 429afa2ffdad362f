"""What commands say, and what `sayso up` mends, when an embedded store is down, frozen or without its socket."""

import os
import shutil
import signal
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from sayso_cli import connecting
from sayso_cli.launcher import supervisor
from sayso_cli.stores import owning, running, sharing
from sayso_shared.db import connections
from sayso_shared.errors import PlainError
from sayso_shared.settings.groups import CoreSettings

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def owned(tmp_path_factory):
    """The stores of a home, held as `sayso up` holds them."""
    settings = CoreSettings(home=tmp_path_factory.mktemp("broken"))
    with owning(settings) as (_, servers):
        yield SimpleNamespace(settings=settings, servers=servers, postgres=servers[0])


@pytest.fixture
def stores(owned, monkeypatch):
    monkeypatch.setattr(sharing, "GUEST_WAITS_SECONDS", 0)
    owned.postgres.start()
    return owned


@contextmanager
def frozen(*pids):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(connections, "PING_SECONDS", 1)
        for pid in pids:
            os.kill(pid, signal.SIGSTOP)
        try:
            yield
        finally:
            for pid in pids:
                os.kill(pid, signal.SIGCONT)


def refusal(stores):
    with pytest.raises(PlainError) as caught, running(stores.settings):
        pass
    return str(caught.value)


def test_a_command_says_that_postgres_is_down_and_whether_its_disk_is_full(stores, monkeypatch):
    stores.postgres.stop()
    assert str(stores.postgres.log) in refusal(stores)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=4096))
    assert "is full, so free some space" in refusal(stores)


def test_a_command_says_that_postgres_is_frozen(stores):
    with frozen(stores.postgres.pid):
        assert "does not answer" in refusal(stores)


def test_a_command_ends_if_postgres_freezes_under_it(stores, monkeypatch):
    monkeypatch.setattr(connecting, "WATCH_SECONDS", 0.05)

    def freeze_midway():
        with connecting.transaction(stores.postgres.url) as connection:
            backend = connection.exec_driver_sql("SELECT pg_backend_pid()").scalar()
            with frozen(stores.postgres.pid, backend):
                connection.exec_driver_sql("SELECT 1")

    with pytest.raises(PlainError, match="stopped answering"):
        freeze_midway()


def test_a_command_waits_for_a_recovery_and_says_so(stores, capsys):
    status = stores.postgres.data / "postmaster.pid"
    ready = status.read_text()
    status.write_text(ready.replace("ready   ", "starting"))
    threading.Timer(0.3, status.write_text, [ready]).start()
    with running(stores.settings):
        assert "Recovery from a crash" in capsys.readouterr().err


def test_the_supervisor_mends_removed_socket_folders(stores):
    for server in stores.servers:
        shutil.rmtree(server.socket_folder)
    assert "lost its socket" in refusal(stores)
    stop_at_first_sleep = SimpleNamespace(wait=lambda until: {signal.SIGTERM})
    supervisor._watch([*map(supervisor.Watched, stores.servers)], [], stop_at_first_sleep)
    assert [server.state() for server in stores.servers] == ["ready", "ready"]
