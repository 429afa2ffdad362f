"""The table of what an installation knows about itself."""

from sqlalchemy import Boolean, Column, Table, Uuid

from sayso_shared.db.tables.columns import Time, metadata, required

# It has one row, which the migration writes and a restore replaces.
installation = Table(
    "installation",
    metadata,
    Column("id", Uuid, primary_key=True),  # By this it tells its own backups and exports from those of another.
    # Retention's last reading of the clock, and the readings on either side of a leap that it still doubts.
    required("clock_read_at", Time, "now()"),
    Column("clock_leapt_from", Time),
    Column("clock_leapt_at", Time),
    required("has_bot", Boolean, "false"),  # Whether the last ingress to start had a bot token.
)
