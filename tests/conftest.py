"""Real Postgres, Redis and workers for the tests, away from the developer's own settings."""

import compileall
import contextlib
import os
from pathlib import Path

import pytest
from hypothesis import Phase, settings

from sayso_cli.stores import Postgres
from tests.kit.installation import Installation
from tests.kit.stores import Databases

pytest_plugins = ["tests.kit.quick"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.register_profile("unshrunk", settings.get_profile("seeded"), phases=[Phase.generate])
settings.load_profile("seeded")


def pytest_configure():
    """The suite starts Sayso hundreds of times, also where Python is told not to write bytecode."""
    for package in ("cli", "plugins", "sayso", "services", "shared"):
        compileall.compile_dir(Path(__file__).parent.parent / package, quiet=2)


@pytest.fixture(scope="session", autouse=True)
def _no_settings(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.upper().startswith("SAYSO_")]:
            patch.delenv(name)
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        yield


@pytest.fixture(scope="session")
def databases(tmp_path_factory):
    with Postgres(tmp_path_factory.mktemp("stores")) as postgres:
        yield Databases(postgres.url)


@pytest.fixture
def database_url(databases):
    return databases.new()


@pytest.fixture(scope="session")
def shared_sayso(tmp_path_factory, databases):
    folder = tmp_path_factory.mktemp("sayso")
    with Installation(folder, databases.new(), "--executor", "2", "--notifier", "2", model_timeout=3) as sayso:
        yield sayso.start()


@pytest.fixture(scope="session")
def keyless_sayso(tmp_path_factory, databases):
    """With the built-in interpreter, and neither voice nor photos."""
    off = dict.fromkeys(["model_url", "model_api_key", "voice_api_key", "vision_api_key"])
    with Installation(tmp_path_factory.mktemp("keyless"), databases.new(), **off) as sayso:
        yield sayso.start()


@pytest.fixture
def sayso(shared_sayso):
    """One running Sayso for all tests that leave it as they found it. Each brings its own people."""
    yield shared_sayso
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
