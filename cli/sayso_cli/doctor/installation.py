"""Checks of Sayso's own parts."""

from collections.abc import Iterator

from sqlalchemy import text

from sayso_cli.connecting import database
from sayso_cli.doctor.findings import Finding, fault
from sayso_ingress.health import TROUBLE_HEADER
from sayso_shared.admin.pauses import list_switches
from sayso_shared.db.database import POLLER_LOCK
from sayso_shared.errors import PlainError
from sayso_shared.http import HttpClient, HttpError
from sayso_shared.settings.groups import CoreSettings, local_address
from sayso_shared.workers.doorbells import KINDS
from sayso_shared.workers.redis_address import RedisAddress


def check_stores(settings: CoreSettings) -> Iterator[Finding]:
    """Yield findings about Postgres, the workers, the pauses and Redis."""
    try:
        with database() as connection:
            alive = set(connection.scalars(text("SELECT kind FROM live_workers")))
            paused = [name for name, is_paused in list_switches(connection).items() if is_paused]
    except PlainError as error:
        yield fault("Postgres", str(error))
    else:
        yield Finding("Postgres", "It answers, and its schema is current.")
        if not (missing := [kind for kind in KINDS if kind not in alive]):
            yield Finding("Workers", "One of each kind is running.")
        elif alive:
            yield from (
                fault("Workers", f"No {kind} is running; start one with `sayso run {kind}`.") for kind in missing
            )
        else:
            yield fault("Workers", "None is running; start Sayso with `sayso up`.")
        yield from (fault("Pauses", f"{name} is paused; `sayso resume {name}` ends that.") for name in paused)
    if settings.redis_url:
        if RedisAddress.parse(settings.redis_url.get_secret_value()).responds(seconds=3):
            yield Finding("Redis", "It answers.")
        else:
            yield fault("Redis", "It did not answer, or its certificate or the login failed; check SAYSO_REDIS_URL.")


def ask_ingress(settings: CoreSettings) -> list[str] | None:
    """Return the codes of the ingress's troubles with Telegram, or None if no ingress is running."""
    try:
        response = HttpClient(local_address(settings.host, settings.port)).request("GET", "/readyz", timeout=5)
    except HttpError:
        return [] if _polls_elsewhere() else None
    return response.headers.get_list(TROUBLE_HEADER) if response.status_code in (200, 503) else None


def _polls_elsewhere() -> bool:
    """Return whether an ingress that cannot be reached from here is polling, as one in another container may."""
    try:
        with database() as connection:
            return not connection.scalar(text(f"SELECT pg_try_advisory_xact_lock({POLLER_LOCK})"))
    except PlainError:
        return False
