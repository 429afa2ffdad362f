"""A task's repeat can be changed. Its alarm goes with its time, and its snooze with the ring that is due."""

from pathlib import Path

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.get_bind().exec_driver_sql(Path(__file__).with_name("0002_edit_task.sql").read_text(encoding="utf-8"))
