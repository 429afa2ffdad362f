"""The tables of outside agents, and of what they send."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ForeignKey,
    Identity,
    Index,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    Uuid,
    func,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSON

from sayso_shared.db.tables.columns import Time, choice, created_at, metadata, person, required

# When `removed_at` is set, a trigger closes all that the agent has open.
agents = Table(
    "agents",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    required("name", Text),
    person(),
    required("token_hash", Text, unique=True),
    required("allowed", ARRAY(Text)),  # Each is a plugin's id, alone or followed by a dot and an action's name.
    Column("last_used_at", Time),
    Column("removed_at", Time),
    required("created_at", Time, "now()"),
)
Index("agents_unique_name", func.lower(agents.c.name), unique=True, postgresql_where="removed_at IS NULL")

# What an agent has sent. The runtime refuses it, answers it, or opens a request under the same id.
submissions = Table(
    "submissions",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("agent_id", BigInteger, ForeignKey("agents.id"), nullable=False),
    Column("key_hash", Text),  # The hash of its idempotency key.
    required("call_hash", Text),  # The hash of its plugin, action and input.
    required("plugin", Text),
    required("action", Text),
    required("input", JSON),
    required("reason", Text),  # The agent's own words.
    required("is_read", Boolean),
    *choice("state", "submitted", "refused", "answered", "opened", "withdrawn", default=True),
    Column("refusal", JSON(none_as_null=True)),
    Column("result", JSON(none_as_null=True)),  # A read's answer, or what an attempt has told the person.
    required("due_at", Time, "now()"),  # When a runtime may next take it. A claim moves this to the end of its lease.
    Column("checked_at", Time),
    created_at(),
    Index("submissions_of_agent", "agent_id", "created_at"),
    Index("submissions_of_call", "agent_id", "call_hash", "created_at", postgresql_where="NOT is_read"),
    Index("submissions_due", "due_at", postgresql_where="state = 'submitted'"),
    UniqueConstraint("agent_id", "key_hash"),
)

# The view of how far each submission has come, in the words that an agent is told.
standings = Table("standings", MetaData(), Column("id", Uuid), Column("agent_id", BigInteger), Column("state", Text))
