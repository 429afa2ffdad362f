import os
import pwd
import shutil
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import psycopg
import pytest
import redis

from sayso_cli.stores import Postgres, Redis, programs, running, stand_in
from sayso_cli.stores.files import Lock, claim_folder
from sayso_shared.errors import PlainError
from sayso_shared.settings.groups import CoreSettings
from tests.kit.stores import sql
from tests.kit.waiting import until

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("stores") / ("a b,'c " + "x" * 100)


@pytest.fixture
def postgres(home):
    with Postgres(home) as postgres:
        yield postgres


def test_committed_rows_survive_a_crash_even_if_another_process_has_the_old_pid(postgres):
    sql(postgres.url, "CREATE TABLE kept AS SELECT 7 AS n")
    postgres.kill()
    assert (postgres.pid, postgres.socket_folder.exists()) == (None, False)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, user=postgres.uid) as bystander:
        stale = postgres.data / "postmaster.pid"
        stale.write_text(f"{bystander.pid}\n" + stale.read_text().partition("\n")[2])
        postgres.start()
    assert sql(postgres.url, "SELECT n FROM kept") == [(7,)]


def test_postgres_is_durable_and_has_room_for_every_service(postgres):
    names = ["fsync", "synchronous_commit", "max_connections"]
    assert [sql(postgres.url, f"SHOW {name}")[0][0] for name in names] == ["on", "on", "200"]


def test_the_postgres_log_quotes_no_values(postgres):
    sql(postgres.url, "CREATE TABLE notes (note text UNIQUE)")
    for statement in ("SELECT %s::int", "INSERT INTO notes SELECT %s FROM generate_series(1, 2)"):
        with pytest.raises(psycopg.Error, match="private words"):
            sql(postgres.url, statement, "private words")
    postgres.stop()
    assert "shut down" in postgres.log.read_text()
    assert "private words" not in postgres.log.read_text()


@pytest.mark.parametrize("kind", [Postgres, Redis])
def test_a_store_listens_only_on_a_short_socket_in_a_private_folder(home, kind):
    with kind(home) as server:
        assert len(bytes(server.socket_folder / server.socket_name)) < 100
        assert stat.S_IMODE(server.socket_folder.stat().st_mode) == 0o700
        assert server.log.stat().st_mode & 0o077 == 0
        if kind is Postgres:
            assert sql(server.url, "SHOW listen_addresses") == [("",)]
        else:
            assert redis.from_url(server.url).config_get("port") == {"port": "0"}
    assert not server.socket_folder.exists()


def test_folders_above_the_data_are_not_loosened(home, postgres):
    assert stat.S_IMODE(home.parent.stat().st_mode) == 0o700


def test_a_copied_home_starts_with_its_data(home, postgres, tmp_path):
    sql(postgres.url, "CREATE TABLE copied AS SELECT 7 AS n")
    postgres.stop()
    shutil.copytree(home, tmp_path / "copy")
    with Postgres(tmp_path / "copy") as copy:
        assert sql(copy.url, "SELECT n FROM copied") == [(7,)]


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root has a stand-in.")
def test_roots_data_passes_whole_from_a_shared_account_to_a_user_that_nothing_else_runs_as(home, postgres):
    sql(postgres.url, "CREATE TABLE handed AS SELECT generate_series(1, 1000) AS n")
    postgres.kill()
    # As an earlier release left them after a crash.
    daemon = pwd.getpwnam("daemon")
    postgres.socket_folder.mkdir(mode=0o700)
    (postgres.socket_folder / f"{postgres.socket_name}.lock").write_text("1\n")
    subprocess.run(["chown", "-R", f"daemon:{daemon.pw_gid}", postgres.data, postgres.socket_folder], check=True)

    postgres.start()
    assert sql(postgres.url, "SELECT count(*) FROM handed") == [(1000,)]
    process = psutil.Process(postgres.pid)
    paths = [postgres.socket_folder, postgres.data, *(postgres.data / "base").rglob("*")]
    [id] = {*process.uids(), *process.gids(), *(path.stat().st_uid for path in paths)}
    with pytest.raises(KeyError):
        pwd.getpwuid(id)


def test_the_stand_in_is_never_an_account(monkeypatch):
    monkeypatch.setattr(stand_in, "IDS", [0, 65520])
    assert stand_in.unused_id() == 65520
    monkeypatch.setattr(stand_in, "IDS", [0])
    with pytest.raises(PlainError, match="other than root"):
        stand_in.unused_id()


def test_a_store_that_cannot_start_names_its_log(tmp_path):
    postgres = Postgres(tmp_path)
    postgres.data.mkdir(parents=True)
    with pytest.raises(PlainError, match=r"server\.log"):
        postgres.start()
    assert not postgres.socket_folder.exists()


def test_a_user_without_a_name_is_told_why_there_is_no_postgres(tmp_path, monkeypatch):
    monkeypatch.setattr(pwd, "getpwuid", {}.__getitem__)
    with pytest.raises(PlainError, match="user with a name"):
        Postgres(tmp_path).start()


def test_another_users_folder_is_refused_and_left_alone(tmp_path, monkeypatch):
    tmp_path.chmod(0o755)
    monkeypatch.setattr(os, "geteuid", lambda: tmp_path.stat().st_uid + 1)
    with pytest.raises(PlainError, match="belongs to another user"):
        claim_folder(tmp_path)
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o755


def test_named_stores_are_used_and_nothing_is_embedded(tmp_path):
    urls = "postgresql://127.0.0.1/sayso", "redis://127.0.0.1"
    with running(CoreSettings(home=tmp_path / "home", database_url=urls[0], redis_url=urls[1])) as found:
        assert found == urls
    assert not (tmp_path / "home").exists()


def test_an_owner_stops_its_store_only_after_its_guests_have_left(home):
    owner = running(CoreSettings(home=home), redis=False)
    owner.__enter__()
    assert not Redis(home).responds()
    with ThreadPoolExecutor() as threads:
        with running(CoreSettings(home=home), redis=False) as urls:
            leaving = threads.submit(owner.__exit__, None, None, None)
            sql(urls.database, "SELECT pg_sleep(0.2)")
            assert not leaving.done()
        leaving.result()
    assert not Postgres(home).responds()


def test_neither_stores_nor_their_sockets_outlive_an_owner_that_is_killed(home):
    script = (
        "import sys; from sayso_cli.stores import running; from sayso_shared.settings.groups import CoreSettings\n"
        "with running(CoreSettings(home=sys.argv[1])): print(flush=True); input()"
    )
    with psutil.Popen([sys.executable, "-c", script, home], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        owner.stdout.readline()
        assert (Postgres(home).responds(), Redis(home).responds()) == (True, True)
        owner.kill()
    for server in (Postgres(home), Redis(home)):
        with Lock(server.folder / "server.lock") as lock:
            until(lock.take)
        assert not server.socket_folder.exists()


def test_programs_are_installed_once_after_an_interruption_however_many_ask(tmp_path, monkeypatch):
    found = []

    def download(prefix, downloads, lock):
        found.append(prefix.exists())
        prefix.mkdir()
        if len(found) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(programs, "_download", download)
    with pytest.raises(KeyboardInterrupt):
        programs.install(tmp_path)
    with ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(programs.install, [tmp_path] * 4))) == 1
    assert found == [False, False]
