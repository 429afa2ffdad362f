"""Accounts for plugins, shared lists, requests between people, second approvals and outside agents."""

from pathlib import Path

from alembic import op

revision = "0004"
down_revision = "0003"

PARTS: tuple[str, ...] = (
    "accounts",
    "reads",
    "stale",
    "own_attachments",
    "members",
    "task_edits",
    "requests",
    "inbox",
    "hand_overs",
    "approval_rules",
    "second_approvals",
    "sharing",
    "lost_access",
    "agents",
    "corrections",
)


def upgrade() -> None:
    for part in PARTS:
        op.get_bind().exec_driver_sql(Path(__file__).with_name(f"0004_{part}.sql").read_text(encoding="utf-8"))
