"""Embedded Postgres and Redis, for installations that name no servers of their own."""

from sayso_cli.stores.postgres import Postgres
from sayso_cli.stores.redis import Redis
from sayso_cli.stores.server import Server
from sayso_cli.stores.sharing import Urls, owning, reserving, running

__all__ = ["Postgres", "Redis", "Server", "Urls", "owning", "reserving", "running"]
