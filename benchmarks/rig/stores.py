"""A throwaway Postgres (fsync on) and Redis, the same for every contestant."""

import contextlib
import tempfile
from pathlib import Path
from typing import Any, Self

import psycopg

from sayso_cli.stores import Postgres, Redis


class Stores(contextlib.ExitStack):
    def __enter__(self) -> Self:
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="rig-")))
        self.postgres = self.enter_context(Postgres(self.folder))
        self.redis = self.enter_context(Redis(self.folder))
        self.database_url, self.redis_url = self.postgres.url, self.redis.url
        return self

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        with psycopg.connect(self.database_url, autocommit=True) as connection:
            cursor = connection.execute(sql.encode())
            return cursor.fetchall() if cursor.description else []
