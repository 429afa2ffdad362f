"""Real Postgres, Redis and workers for the tests, away from the developer's own settings."""

import compileall
import contextlib
import gc
import os
import sys
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import Phase, settings
from xdist.scheduler import LoadFileScheduling

from sayso_cli.stores.postgres import SETTINGS, Postgres
from tests.interpreter.turns import meanings
from tests.kit.installation import Installation
from tests.kit.stores import Databases
from tests.kit.waiting import until

pytest_plugins = ["tests.kit.quick", "tests.kit.rules", "tests.kit.asking"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.register_profile("unshrunk", settings.get_profile("seeded"), phases=[Phase.generate])
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--postgres", metavar="URL", help="a throwaway server in place of the embedded one, with -n0")


def pytest_configure():
    """Keep bytecode even where Python is told not to write it, since the suite starts Sayso hundreds of times."""
    for package in ("cli", "plugins", "sayso", "services", "shared"):
        compileall.compile_dir(Path(__file__).parent.parent / package, quiet=2)
    sys.dont_write_bytecode = False  # Or each runner rewrites the assertions of every test file, on every run.
    gc.set_threshold(50_000)  # Collecting the tests makes many objects, and frees few.


def pytest_collection_modifyitems(items):
    """Put the files that share a long-lived Sayso last, since it costs CPU from its start until the run's end.

    The browser's long file leads them. At the end, it would keep one runner busy while the others stood idle.
    """
    sharing = {item.path for item in items if {"shared_sayso", "breakable_sayso"} & {*item.fixturenames}}
    browsing = {item.path for item in items if "tab" in item.fixturenames}
    items.sort(key=lambda item: (item.path in sharing, item.path not in browsing))


class Scheduling(LoadFileScheduling):
    """Gives each file to one runner, and likewise the whole of a small folder whose Sayso is costly to start."""

    def _split_scope(self, nodeid):
        folder = "tests/outside_effects/"
        return folder if nodeid.startswith(folder) else super()._split_scope(nodeid)


def pytest_xdist_make_scheduler(config, log):
    return Scheduling(config, log) if config.option.dist == "loadfile" else None


def pytest_collection_finish():
    gc.freeze()  # What has been imported lives to the end, so no later collection need visit it.


@pytest.fixture(scope="session", autouse=True)
def _no_settings(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.upper().startswith("SAYSO_")]:
            patch.delenv(name)
        # `sayso plugin test` would load this project's pytest plugins, which a plugin's author does not have.
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        yield


@pytest.fixture(scope="session")
def databases(tmp_path_factory, pytestconfig):
    if url := pytestconfig.getoption("postgres"):
        yield Databases(url)
        return
    postgres = Postgres(tmp_path_factory.mktemp("stores"))
    # No test crashes this server, so it need not wait for the disk. Those that crash one start their own.
    # Autovacuum would keep visiting each of the hundreds of databases that tests leave behind.
    with mock.patch.dict(SETTINGS, fsync="off", full_page_writes="off", autovacuum="off"):
        postgres.start()
    with postgres:
        yield Databases(postgres.url)


@pytest.fixture
def database_url(databases):
    return databases.new()


@pytest.fixture(scope="session")
def shared_sayso(tmp_path_factory, databases):
    folder = tmp_path_factory.mktemp("sayso")
    with Installation(folder, databases.new(), "--executor", "2", "--notifier", "2", model_timeout=3) as sayso:
        yield sayso.start()


# Few files use it, and an idle Sayso costs CPU too.
@pytest.fixture(scope="module")
def keyless_sayso(tmp_path_factory, databases):
    """With the built-in interpreter, and neither voice nor photos."""
    off = dict.fromkeys(["model_url", "model_api_key", "voice_api_key", "vision_api_key"])
    meanings()  # This fills the cache, so that the worker need not fetch its encoder.
    with Installation(tmp_path_factory.mktemp("keyless"), databases.new(), installed_plugins="true", **off) as sayso:
        sayso.start()
        until(lambda: "event=encoder_loaded" in sayso.log, explain=sayso.explain)
        yield sayso


@pytest.fixture
def sayso(shared_sayso):
    """One running Sayso for all tests that leave it as they found it. Each brings its own people."""
    yield shared_sayso
    # Or this test's admins would be alerted to the troubles of later tests, in the middle of those.
    shared_sayso.sql("UPDATE people SET role = 'operator' WHERE role = 'admin'")
    shared_sayso.telegram.clear_faults()
    shared_sayso.check()


@pytest.fixture
def chat(sayso):
    return sayso.person()


@pytest.fixture
def own_sayso(tmp_path_factory, databases):
    """Starts a Sayso that a test may break: `own_sayso("--runtime", "2", model_concurrency=1)`."""
    with contextlib.ExitStack() as stack:

        def start(*options, database_url=None, ready=True, **settings):
            folder = tmp_path_factory.mktemp("own")
            sayso = stack.enter_context(Installation(folder, database_url or databases.new(), *options, **settings))
            stack.callback(sayso.check)
            return sayso.start(ready=ready)

        yield start
