"""Takes indexes and keys off tables that are about to be filled, and puts them back, in the caller's transaction.

Building an index once, and checking a foreign key by one join, is several times quicker than doing so for each row.
"""

from sqlalchemy import Connection

from sayso_shared.db.database import load_sql

LIST_INDEXES = load_sql(__file__, "list_indexes")


def drop_indexes(connection: Connection, tables: list[str]) -> list[str]:
    """Drop these tables' indexes, and the foreign keys from and to them. Return the statements that add them."""
    found = connection.execute(LIST_INDEXES, {"tables": tables}).all()
    _run(connection, [each.dropping for each in reversed(found)])
    return [each.adding for each in found]


def add_indexes(connection: Connection, statements: list[str]) -> None:
    """Put back what `drop_indexes` took. This raises IntegrityError if the rows break one of the keys."""
    _run(connection, statements)


def _run(connection: Connection, statements: list[str]) -> None:
    # An admin's own index may have a percent sign in it.
    connection.exec_driver_sql("; ".join(statements), execution_options={"no_parameters": True})
