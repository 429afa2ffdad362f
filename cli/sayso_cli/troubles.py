"""How the commands find and print Sayso's troubles."""

from sqlalchemy import Connection

from sayso_cli.stores import Redis
from sayso_shared.admin import health
from sayso_shared.admin.troubles import Trouble
from sayso_shared.settings.groups import CoreSettings, load
from sayso_shared.workers.redis_address import RedisAddress


def find_troubles(connection: Connection | None) -> list[Trouble]:
    """Return this installation's troubles. `connection` is None if Postgres cannot be reached."""
    settings = load(CoreSettings)
    return health.find_troubles(connection, redis_address(settings), settings)


def redis_address(settings: CoreSettings) -> RedisAddress:
    """Return the address of the Redis that the settings name, or else of the embedded one."""
    return RedisAddress.parse(settings.redis_url.get_secret_value() if settings.redis_url else Redis(settings.home).url)


def print_troubles(troubles: list[Trouble]) -> None:
    print("\n".join(f"{trouble.code}: {trouble.advice}" for trouble in troubles) or "No trouble was found.", flush=True)
