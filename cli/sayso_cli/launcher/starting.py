"""`sayso up` and `sayso run`, step by step. Import this only after `patch_for_imports`."""

import contextlib
import gc
import importlib
import os
import signal
import sys
from collections.abc import Callable, Mapping
from functools import partial

from sqlalchemy import NullPool, exc

from sayso_cli import stores
from sayso_cli.connecting import check_schema, transaction
from sayso_cli.launcher.checks import check_ports
from sayso_cli.launcher.forks import MAY_PASS, NEEDS_FIXING, Fork, report
from sayso_cli.launcher.patching import patch_for_serving
from sayso_cli.launcher.supervisor import supervise
from sayso_cli.launcher.welcome import add_first_admin, welcome
from sayso_cli.settings.checks import GROUPS, checked_settings, warn_of_misspelt_settings
from sayso_cli.upgrading import upgrade_database
from sayso_shared.bootstrap import Bootstrap, bootstrap
from sayso_shared.db.database import create_engine
from sayso_shared.db.grants import check_membership
from sayso_shared.errors import PlainError
from sayso_shared.logs import configure_logs, name_service
from sayso_shared.plugin_host.built_in_settings import built_in_groups
from sayso_shared.settings.groups import CoreSettings, keep, load

Main = Callable[[Bootstrap], None]


def up(copies: Mapping[str, int], *, flower: bool = False) -> int:
    """Run this many processes of each service until asked to stop, and return the exit status.

    A failure is reported, and its status tells a service manager whether another start could go better.
    """
    _exit_on_signals()
    try:
        return _launch(checked_settings(), copies, flower=flower)
    except PlainError as error:
        return report(error)


def _launch(settings: CoreSettings, copies: Mapping[str, int], *, flower: bool) -> int:
    configure_logs("launcher", settings.log_level)
    with stores.reserving(settings):
        check_ports(settings, flower=flower)
        with stores.owning(settings) as (urls, servers):
            _export(settings, urls)
            # In a process of its own, so that it overlaps the imports, and Alembic stays out of every service's memory.
            preparing = Fork("migrate", lambda: _prepare_database(settings, urls.database))
            preparing.start()
            services = _prepare_services(settings, copies)
            if flower:
                services.append(Fork("flower", _become_flower))
            if status := preparing.wait():
                # A migration that fails by itself would do so again, after making yet another backup.
                return MAY_PASS if status == MAY_PASS or status < 0 else NEEDS_FIXING
            if sys.platform == "linux":  # On macOS, a fork can crash in libpq if its parent has connected.
                _check_schema_if_able(urls.database)  # For what a first connection sets up, which the forks then share.
            _freeze()
            chores = [Fork("welcome", lambda: welcome(settings, urls.database))]
            return os.EX_OK if supervise(servers, services, chores) else NEEDS_FIXING


def run(service: str) -> None:
    """Run one service in this process until it is asked to stop."""
    _exit_on_signals()
    warn_of_misspelt_settings()
    settings = load(CoreSettings)
    main = _main_of(service)
    with stores.running(settings) as urls:
        _export(settings, urls)
        if settings.database_url:
            _check_schema_if_able(urls.database)
        else:
            upgrade_database(settings, urls.database)
        _freeze()
        patch_for_serving()
        configure_logs(service, settings.log_level)
        main(bootstrap(service))
        _exit_on_signals()


def _prepare_services(settings: CoreSettings, copies: Mapping[str, int]) -> list[Fork]:
    """Return the services' processes, not yet started, with as much of their setting up done as can be done here.

    Python writes to every object that it uses, to count references. So whatever a fork does for itself gives it
    its own copy of each shared page that the work touches, which for one group of settings is 3 MB.
    """
    keep([*GROUPS, *built_in_groups()])
    if settings.installed_plugins:  # Each service would otherwise import this, and jsonschema, for itself.
        importlib.import_module("sayso_shared.plugin_host.installed.checked_calls")
    forks = []
    for name, count in copies.items():
        main, boot = _main_of(name), bootstrap(name)
        boot.prepare_to_fork()
        forks += [Fork(name, partial(_serve, name, main, boot)) for _ in range(count)]
    return forks


def _serve(service: str, main: Main, boot: Bootstrap) -> None:
    name_service(service)
    main(boot)


def _prepare_database(settings: CoreSettings, url: str) -> None:
    upgrade_database(settings, url)
    with transaction(url) as connection:
        check_membership(connection)
        add_first_admin(connection, settings)


def _become_flower() -> None:
    """Replace this process with a new interpreter that runs Flower.

    Flower runs on asyncio and real threads, and gevent's patches cannot be undone.
    """
    os.execv(sys.executable, [sys.executable, "-P", "-c", "from sayso_cli.main import main; main()", "run", "flower"])


def _check_schema_if_able(url: str) -> None:
    """Check the schema, unless Postgres cannot be reached: the service then starts, and waits for it."""
    with contextlib.suppress(exc.DBAPIError), create_engine(url, poolclass=NullPool).begin() as connection:
        check_schema(connection)


def _main_of(service: str) -> Main:
    main: Main = importlib.import_module(f"sayso_{service}.main").main
    return main


def _export(settings: CoreSettings, urls: stores.Urls) -> None:
    """Put the embedded stores' addresses in the environment, where each service reads its own settings."""
    if not settings.database_url:
        os.environ["SAYSO_DATABASE_URL"] = urls.database
    if not settings.redis_url:
        os.environ["SAYSO_REDIS_URL"] = urls.redis


def _freeze() -> None:
    """Exempt all that has been imported from garbage collection, and turn the collector back on.

    Collecting writes to every object that it visits, which would copy each shared page into every fork.
    """
    if sys.version_info < (3, 13):
        sys._clear_type_cache()  # Likewise: a fork would write to each name that it pushed out of this cache.
    gc.freeze()
    gc.set_threshold(10_000)  # A batch in flight is thousands of objects, nearly all freed by counting.
    gc.enable()


def _exit_on_signals() -> None:
    """Make a signal exit by an exception before and after the services run, so that the stores are stopped."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit())
