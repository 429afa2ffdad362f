"""Todos have lists and notes, deliveries outlast outages, and Postgres checks each write to a task."""

from pathlib import Path

from alembic import op

revision = "0003"
down_revision = "0002"

PARTS = (
    "alerts",
    "attempts",
    "delivery",
    "events",
    "installation",
    "lists",
    "approvals",  # It needs the columns that the part before adds.
    "names",
    "plugin_users",
    "preview_hash",
    "onward",  # It adds to the view that the part before makes.
    "reminders",
    "rings",
    "series",
    "sights",
    "task_edits",
    "token_use",
    "troubles",
    "unsetting",
    "zones",
)


def upgrade() -> None:
    for part in PARTS:
        op.get_bind().exec_driver_sql(Path(__file__).with_name(f"0003_{part}.sql").read_text(encoding="utf-8"))
