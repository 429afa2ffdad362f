"""Alembic's entry point. `sayso_shared.db.migrate` hands it a connection that already holds the migration lock."""

from alembic import context

from sayso_shared.db.tables import metadata

connection = context.config.attributes["connection"]
# A migration that waits for a table makes every other query wait behind it.
connection.exec_driver_sql("SET LOCAL lock_timeout = '10s'")
context.configure(connection=connection, target_metadata=metadata)
context.run_migrations()
