"""Databases for tests, on one real Postgres, and direct access to them."""

import itertools

import psycopg
from psycopg.rows import namedtuple_row

from sayso_shared.db.migrate import migrate

_NUMBERS = itertools.count(1)


def sql(url, statement, *parameters):
    """Run one statement as the database's owner, past its triggers, and return its rows."""
    options = "-c session_replication_role=replica"
    with psycopg.connect(url, autocommit=True, options=options, row_factory=namedtuple_row) as connection:
        cursor = connection.execute(statement, parameters or None)
        return cursor.fetchall() if cursor.description is not None else []


class Databases:
    """Hands out fresh, migrated databases."""

    def __init__(self, server_url):
        self._url = server_url
        sql(server_url, "CREATE DATABASE migrated")
        migrate(self._named("migrated"))

    def new(self):
        name = f"test{next(_NUMBERS)}"
        sql(self._url, f"CREATE DATABASE {name} TEMPLATE migrated STRATEGY file_copy")
        return self._named(name)

    def _named(self, name):
        return self._url.replace("/postgres?", f"/{name}?")
