"""The metadata of the tables, and the kinds of column that they share."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    CheckConstraint,
    Column,
    DateTime,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Text,
    text,
)

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_pkey",
        "ix": "%(table_name)s_by_%(column_0_N_name)s",
        "uq": "%(table_name)s_unique_%(column_0_N_name)s",
        "fk": "%(table_name)s_%(column_0_name)s_fkey",
        "ck": "%(table_name)s_%(constraint_name)s",
    }
)
Time = DateTime(timezone=True)


def required(name: str, kind: Any, default: str | None = None, **options: Any) -> Column[Any]:
    """Return a column that is never NULL. `default` is an SQL expression."""
    return Column(name, kind, nullable=False, server_default=text(default) if default else None, **options)


def choice(name: str, *values: str, default: bool = False) -> tuple[Column[Any], CheckConstraint]:
    """Return a text column and the check that limits it to these values, of which the first may be the default."""
    quoted = [f"'{value}'" for value in values]
    check = CheckConstraint(f"{name} IN ({', '.join(quoted)})", name=f"known_{name}")
    return required(name, Text, quoted[0] if default else None), check


def person(name: str = "person_id") -> Column[Any]:
    """Return a column that refers to a person."""
    return Column(name, BigInteger, ForeignKey("people.id"), nullable=False)


def created_at() -> Column[Any]:
    """Return the column of a row's creation time, which is indexed for retention."""
    return required("created_at", Time, "now()", index=True)


def lease(table: str) -> tuple[Column[Any] | Index, ...]:
    """Return the columns and the index with which workers lease a table's rows.

    `due_at` is when a worker may next take a row. While the row is leased, that is the lease's end.
    """
    return (
        Column("due_at", Time),
        Column("lease_owner", Integer),
        required("lease_generation", BigInteger, "0"),
        required("tries", Integer, "0"),
        Index(f"{table}_due", "due_at", postgresql_where="due_at IS NOT NULL"),
    )
