"""One running Sayso that allows installed plugins. Each test removes those that it installs."""

import io
import re
import sys

import psutil
import pytest
from sqlalchemy import NullPool

from sayso_cli.main import main
from sayso_shared.db.database import create_engine
from sayso_shared.people.permissions import EVERYBODY
from sayso_shared.plugin_host.installed import installing
from sayso_shared.plugin_host.installed.archives import read_archive
from sayso_shared.plugin_host.installed.configuring import configure
from sayso_shared.plugin_host.installed.reviews import review
from sayso_shared.settings.groups import PluginSettings
from tests.kit.installation import Installation
from tests.kit.plugins import build_plugin
from tests.kit.waiting import until
from tests.kit.warm_python import WarmPython


@pytest.fixture(scope="package", autouse=True)
def warm_python():
    with WarmPython() as python, pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "executable", str(python.path))
        yield python


@pytest.fixture
def real_python(warm_python):
    """For a test of the process itself. The plugin's processes start as in production, and not as forks."""
    with warm_python.turned_off():
        yield


@pytest.fixture(scope="package")
def sayso_with_plugins(tmp_path_factory, databases):
    folder = tmp_path_factory.mktemp("installed")
    with Installation(folder, databases.new(), "--executor", "2", installed_plugins="true", model_timeout=3) as sayso:
        yield sayso.start()


@pytest.fixture
def sayso(sayso_with_plugins):
    sayso = sayso_with_plugins
    yield sayso
    remove_plugins(sayso)
    sayso.telegram.clear_faults()
    sayso.check()


@pytest.fixture
def install(sayso, tmp_path):
    """`install(id, source, **settings)` returns the archive's path, once every service has the plugin."""

    def install(id, source, **settings):
        path = build_plugin(tmp_path, id, source)
        install_archive(sayso, path, **settings)
        return path

    return install


@pytest.fixture
def run(sayso, monkeypatch, capsys):
    """The command line, in this process. Returns its output, or with `fails`, its output and its error."""
    for name, value in sayso.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("sayso_cli.plugins.plugin_commands.configure_logs", lambda *_: None)

    def run(*arguments, stdin="", fails=False):
        monkeypatch.setattr(sys, "argv", ["sayso", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(stdin))
        with pytest.raises(SystemExit) as ended:
            main()
        out, error = capsys.readouterr()
        assert bool(ended.value.code) == fails, error
        assert error.count("\n") == fails
        return out + error

    return run


@pytest.fixture(scope="module")
def idle_database(databases):
    return create_engine(databases.new(), poolclass=NullPool)


@pytest.fixture
def connection(idle_database):
    """On a database with no Sayso running. Nothing is committed."""
    with idle_database.connect() as connection:
        yield connection


def install_archive(sayso, path, users=EVERYBODY, **settings):
    archive, source = read_archive(path.read_bytes()), str(path.parent)
    with sayso.engine.begin() as connection:
        installing.install(connection, archive, source, review(connection, archive, source, users).token, users)
        if settings:
            configure(connection, plugin_settings(sayso), archive.manifest.id, settings)
    wait_for_generations(sayso)


def remove_plugins(sayso, but=None):
    with sayso.engine.begin() as connection:
        for row in sayso.sql("SELECT id FROM installed_plugins"):
            if row.id != but:
                installing.remove(connection, row.id)
    wait_for_generations(sayso)


def reconfigure(sayso, id, unset=(), attachments=None, **settings):
    with sayso.engine.begin() as connection:
        configure(connection, plugin_settings(sayso), id, settings, unset, attachments)
    wait_for_generations(sayso)


def plugin_settings(sayso):
    return PluginSettings(home=sayso.settings["home"])


def wait_for_generations(sayso):
    """Until every process that follows the installed plugins has logged that it has the present ones."""
    wanted = ",".join(str(row[0]) for row in sayso.sql("SELECT generation FROM installed_plugins ORDER BY position"))

    def have_them():
        latest = dict(re.findall(r"event=plugins_loaded pid=(\d+) generations=(\S*)", sayso.log))
        return {loaded for pid, loaded in latest.items() if psutil.pid_exists(int(pid))} == {wanted}

    until(have_them, explain=sayso.explain)
