"""The tables that take an action from its draft to its attempt."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
    Uuid,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSON, JSONB

from sayso_shared.db.tables.columns import Time, choice, created_at, lease, metadata, required

drafts = Table(
    "drafts",
    metadata,
    Column("id", Uuid, primary_key=True),
    required("chat_id", BigInteger),
    required("conversation_id", Uuid),
    required("name", Text),
    required("plugin", Text),
    required("action", Text),
    required("fields", JSON),
    *choice("state", "collecting", "ready", "submitted", "abandoned", "answered"),
    required("revision", Integer),
    required("version", Integer),
    Column("awaiting", Text),
    Column("clock_time", Text),
    Column("shown", JSON(none_as_null=True)),
    Column("onward", JSON(none_as_null=True)),  # The rest of the errand that it is a step of.
    required("has_foreign_text", Boolean, "false"),  # Whether others' words may have shaped its fields.
    required("updated_at", Time, "now()"),
    created_at(),
    Index("drafts_open", "conversation_id", "updated_at", postgresql_where="state IN ('collecting', 'ready')"),
)

# A trigger keeps what a proposal binds from changing, and the state from changing twice.
proposals = Table(
    "proposals",
    metadata,
    Column("id", Uuid, primary_key=True),
    required("chat_id", BigInteger),
    Column("draft_id", Uuid),  # None for a shortcut, or a copy of a request.
    required("version", Integer),
    required("payload", Text),
    required("payload_hash", Text),
    Column("preview", JSON),  # Only for an action outside Sayso, or one that needs a second approval.
    required("preview_hash", Text),
    required("plugin", Text),
    required("action", Text),
    required("contract_digest", Text),
    Column("single_contracts", JSON),  # Only for a batch: the plugin of each contract that an item is also under.
    required("permissions", ARRAY(Text)),
    required("roles", ARRAY(Text)),
    required("is_outside", Boolean),
    *choice("state", "presented", "superseded", "expired", "canceled", "claimed", "conflicted", default=True),
    required("expires_at", Time),
    Column("lapses_at", Time),  # When its person is told if it is still open. None once that has been looked at.
    Column("onward", JSON),  # The errand that goes on once this has succeeded.
    Column("baseline", JSONB),  # Only for a plugin that names events which make its previews stale.
    Column("request_id", Uuid),  # Only for a receiver's copy of a request.
    created_at(),
    Index("proposals_lapsing", "lapses_at", postgresql_where="lapses_at IS NOT NULL"),
    Index("proposals_with_baseline", "chat_id", "plugin", postgresql_where="baseline IS NOT NULL"),
    UniqueConstraint("draft_id", "version"),
)

# Buttons, of which one can be pressed once.
presentations = Table(
    "presentations",
    metadata,
    Column("id", Uuid, primary_key=True),
    required("chat_id", BigInteger),
    required("revision", BigInteger),
    Column("message_id", Uuid),
    Column("draft_id", Uuid),
    required("choices", JSON),
    *choice("state", "active", "consumed", "revoked", "expired", default=True),
    Column("pressed", Integer),
    Column("waits_for", Text),  # A switch, on whose resuming the first button is pressed for the person.
    Index("presentations_waiting", "waits_for", postgresql_where="waits_for IS NOT NULL"),
    created_at(),
    CheckConstraint("(pressed IS NOT NULL) = (state = 'consumed')", name="consumed_by_a_press"),
)

attempts = Table(
    "attempts",
    metadata,
    Column("id", Uuid, primary_key=True),
    required("proposal_id", Uuid, unique=True),
    required("payload_hash", Text),
    required("person_id", BigInteger),
    required("chat_id", BigInteger),
    Column("message_id", Uuid),
    required("is_outside", Boolean, "false"),
    required("plugin", Text, "''"),
    Column("action", Text),  # None if its proposal was deleted before schema 0003.
    required("revision", BigInteger, "0"),  # The revision of the input that led to it, for the correlation id.
    Column("tapped_revision", BigInteger),  # The chat's revision when it was approved.
    *choice(
        "state", "queued", "executing", "succeeded", "failed_safe", "outcome_unknown", "manually_resolved", default=True
    ),
    Column("receipt", JSON),
    *lease("attempts"),
    Column("dispatched_at", Time),  # From then on, an outside effect may have happened.
    Column("finished_at", Time),
    created_at(),
    CheckConstraint("(finished_at IS NULL) = (state IN ('queued', 'executing'))", name="finished_is_final"),
    CheckConstraint("state <> 'failed_safe' OR dispatched_at IS NULL", name="safe_was_not_dispatched"),
    Index("attempts_unknown", "created_at", postgresql_where="state = 'outcome_unknown'"),
    CheckConstraint("finished_at IS NOT NULL OR due_at IS NOT NULL", name="unfinished_is_due"),
)
