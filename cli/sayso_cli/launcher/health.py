"""Checks that a service is alive on this machine. Another machine's copy of it does not count."""

import socket

import httpx
from kombu.exceptions import OperationalError
from redis import RedisError
from sqlalchemy import text

from sayso_cli.connecting import database
from sayso_cli.troubles import find_troubles, print_troubles, redis_address
from sayso_shared.errors import PlainError, TemporaryError
from sayso_shared.settings.groups import CoreSettings, load, local_address
from sayso_shared.workers.doorbells import celery_app

PATIENCE_SECONDS = 3


def check_health(service: str) -> None:
    """Raise a PlainError unless this service is alive on this machine, and then print Sayso's troubles.

    Those do not fail the check, since restarting this service would mend none of them.
    """
    settings = load(CoreSettings)
    pages = {
        "ingress": f"{local_address(settings.host, settings.port)}/healthz",
        "web": f"{local_address(settings.web_host, settings.web_port)}/healthz",
        "flower": f"{local_address(settings.flower_host, settings.flower_port)}/healthcheck",
    }
    if not (_responds(pages[service]) if service in pages else _is_working(settings, service)):
        raise PlainError(f"No {service} answers on this machine; see its log.")
    if service != "flower":  # Flower's role may not read the tables from which troubles are worked out.
        _print_troubles()


def _print_troubles() -> None:
    try:
        with database() as connection:
            troubles = find_troubles(connection)
    except TemporaryError:
        troubles = find_troubles(None)
    print_troubles(troubles)


def _responds(url: str) -> bool:
    try:
        return httpx.get(url, timeout=PATIENCE_SECONDS, trust_env=False).is_success
    except httpx.TransportError:
        return False


def _is_working(settings: CoreSettings, kind: str) -> bool:
    """Return whether a worker of this kind on this machine reaches both stores.

    It must respond through Redis with its id, and hold its lock in Postgres under that id.
    """
    app = celery_app(redis_address(settings))
    names = f"{kind}@{socket.gethostname()}-*"
    here = app.control.inspect(pattern=names, matcher="glob", limit=1, timeout=PATIENCE_SECONDS)  # type: ignore[arg-type]
    try:
        app.connection().ensure_connection(max_retries=0).release()  # The ping would wait for Redis without end.
        ids = {int(name.rpartition("-")[2]) for name in here.ping() or {}}
    except (OperationalError, RedisError):
        raise PlainError("Redis did not answer; check that it runs, and check SAYSO_REDIS_URL.") from None
    with database() as connection:
        return not ids.isdisjoint(connection.scalars(text("SELECT id FROM live_workers")))
