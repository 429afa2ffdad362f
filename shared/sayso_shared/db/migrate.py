"""Brings a database up to this release's schema."""

from pathlib import Path

import psycopg
from sqlalchemy import Connection, NullPool, exc, text

from sayso_shared.db.database import create_engine, lock_until_commit
from sayso_shared.db.grants import grant_roles
from sayso_shared.errors import PlainError

SCHEMA_VERSION = "0004"
MIGRATIONS = Path(__file__).parent / "migrations"


def schema_version(connection: Connection) -> str | None:
    """Return the database's schema version, or None if it has not been set up."""
    if not connection.scalar(text("SELECT to_regclass('alembic_version')")):
        return None
    version: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return version


def take_migration_lock(connection: Connection) -> None:
    """Wait for any other migration or restore, and keep new ones out until this transaction ends."""
    lock_until_commit(connection, "migrate")


def migrate(database_url: str) -> None:
    """Upgrade the schema and set the services' grants, all or nothing. Several processes may run it at once."""
    try:
        with create_engine(database_url, poolclass=NullPool).begin() as connection:
            take_migration_lock(connection)
            version = schema_version(connection) or ""
            if version > SCHEMA_VERSION:
                raise PlainError("This database belongs to a newer Sayso: upgrade, or restore into an empty one.")
            if version < SCHEMA_VERSION:
                upgrade(connection)
            grant_roles(connection)
    except exc.ProgrammingError as error:
        if not isinstance(error.orig, psycopg.errors.InsufficientPrivilege):
            raise
        raise PlainError(
            "To migrate, SAYSO_DATABASE_URL needs a user who owns the database and has CREATEROLE."
        ) from None


def upgrade(connection: Connection, version: str = "head") -> None:
    """Run the migrations up to this version, in the caller's transaction."""
    # Alembic is heavy, and most starts have nothing to upgrade.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, version)
