"""The identity by which an installation tells its own backups and exports from those of another."""

from sqlalchemy import Column, Table, Uuid

from shared.tables.columns import metadata

# It has one row, which the migration writes and a restore replaces.
installation = Table("installation", metadata, Column("id", Uuid, primary_key=True))
