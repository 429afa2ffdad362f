"""The health checks: whether this process is alive, and whether Sayso as a whole can do its job."""

from collections.abc import Iterator

from flask import Flask
from sqlalchemy import text

from sayso_ingress.telegram.connection import BotConnection, advice_for
from sayso_shared.db.database import Database, DatabaseUnavailable
from sayso_shared.workers.doorbells import KINDS
from sayso_shared.workers.redis_address import RedisAddress
from sayso_shared.workers.serving import PLAIN_TEXT

TROUBLE_HEADER = "Sayso-Telegram-Trouble"
"""The header in which `/readyz` gives programs the code of a trouble with Telegram."""


def add_health(app: Flask, db: Database, redis: RedisAddress, telegram: BotConnection | None) -> None:
    def troubles() -> Iterator[str]:
        try:
            with db.begin() as connection:
                alive = set(connection.scalars(text("SELECT kind FROM live_workers")))
            yield from (f"No {kind} worker is running." for kind in KINDS if kind not in alive)
        except DatabaseUnavailable:
            yield "Postgres cannot be reached."
        if not redis.responds(seconds=1):
            yield "Redis cannot be reached."
        if telegram and telegram.trouble:
            yield advice_for(telegram.trouble)

    @app.get("/healthz")
    def alive() -> tuple[str, dict[str, str]]:
        return "Alive.\n", PLAIN_TEXT

    @app.get("/readyz")
    def ready() -> tuple[str, int, dict[str, str]]:
        found = list(troubles())
        if not found:
            return "Ready.\n", 200, PLAIN_TEXT
        code: dict[str, str] = {TROUBLE_HEADER: telegram.trouble} if telegram and telegram.trouble else {}
        return "\n".join(found) + "\n", 503, PLAIN_TEXT | code
