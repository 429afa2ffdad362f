"""Whether this process is alive, and whether Sayso as a whole can do its job."""

from collections.abc import Iterator

from flask import Flask
from sqlalchemy import text

from services.ingress.connection import Connection
from shared.database import Database, DatabaseUnavailable
from shared.doorbells import KINDS
from shared.redis_address import RedisAddress
from shared.serving import PLAIN_TEXT


def add_health(app: Flask, db: Database, redis: RedisAddress, telegram: Connection | None) -> None:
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
