"""What every service sets up first."""

from dataclasses import dataclass

from shared.database import Database
from shared.doorbells import Doorbells
from shared.errors import OperatorError
from shared.logs import configure_logs
from shared.settings import Settings, load


@dataclass(frozen=True)
class Wiring:
    settings: Settings
    database_url: str
    redis_url: str
    db: Database
    doorbells: Doorbells


def wire(service: str) -> Wiring:
    settings = load(Settings)
    configure_logs(service, settings.log_level)
    if not (settings.database_url and settings.redis_url):
        raise OperatorError("Set SAYSO_DATABASE_URL and SAYSO_REDIS_URL, or use `sayso up`.")
    database_url, redis_url = settings.database_url.get_secret_value(), settings.redis_url.get_secret_value()
    return Wiring(settings, database_url, redis_url, Database(database_url, service), Doorbells(redis_url))
