"""Whether this process is alive, and whether Sayso as a whole can do its job."""

from collections.abc import Iterator

from flask import Flask
from sqlalchemy import text

from sayso_ingress.telegram.connection import BotConnection
from sayso_shared.db.database import Database, DatabaseUnavailable
from sayso_shared.workers.doorbells import KINDS
from sayso_shared.workers.redis_address import RedisAddress
from sayso_shared.workers.serving import PLAIN_TEXT


def add_health(app: Flask, db: Database, redis: RedisAddress, telegram: BotConnection | None) -> None:
    def troubles() -> Iterator[str]:
        try:
            with db.begin() as connection:
                alive = set(connection.scalars(text("SELECT kind FROM live_workers")))
            yield from (f"No {kind} worker is running." for kind in KINDS if kind not in alive)
        except DatabaseUnavailable:
            yield "Postgres cannot be reached."
        if not redis.answers(seconds=1):
            yield "Redis cannot be reached."
        if telegram and telegram.trouble:
            yield telegram.trouble

    @app.get("/healthz")
    def alive() -> tuple[str, dict[str, str]]:
        return "Alive.\n", PLAIN_TEXT

    @app.get("/readyz")
    def ready() -> tuple[str, int, dict[str, str]]:
        found = list(troubles())
        return "\n".join(found or ["Ready."]) + "\n", 503 if found else 200, PLAIN_TEXT
