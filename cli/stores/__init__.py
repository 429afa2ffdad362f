"""Embedded Postgres and Redis, for installations that name no servers of their own."""

from cli.stores.postgres import Postgres
from cli.stores.redis import Redis
from cli.stores.server import Server
from cli.stores.sharing import Urls, owning, reserving, running

__all__ = ["Postgres", "Redis", "Server", "Urls", "owning", "reserving", "running"]
