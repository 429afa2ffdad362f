"""What people send, what the model is shown, and what Sayso says."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    Date,
    ForeignKey,
    Identity,
    Index,
    Integer,
    Table,
    Text,
    Uuid,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSON

from sayso_shared.db.tables.columns import Time, choice, created_at, lease, metadata, required

# What a person sent, in our order of arrival.
inputs = Table(
    "inputs",
    metadata,
    Column("chat_id", BigInteger, primary_key=True),
    Column("revision", BigInteger, primary_key=True),
    *choice("kind", "message", "media", "command", "call", "tap", "unsupported"),
    required("body", JSON),
    required("needs_model", Boolean),
    required("sent_at", Time),
    created_at(),
)

# What has happened in a conversation, which is what the model is told of it.
events = Table(
    "events",
    metadata,
    Column("chat_id", BigInteger, primary_key=True),
    Column("conversation_id", Uuid, primary_key=True),
    Column("id", BigInteger, Identity(), primary_key=True),
    required("body", JSON),
    Column("draft_id", Uuid),
    created_at(),
)

# A conversation's checkpoint. It is as old as its oldest line, so folding never lengthens the life of any text.
summaries = Table(
    "summaries",
    metadata,
    Column("conversation_id", Uuid, primary_key=True),
    required("id", Uuid),
    required("through_event_id", BigInteger),
    required("lines", JSON),
    required("talk", JSON, "'[]'::json"),
    created_at(),
)

# When each person last lost a shared list. A model is told nothing that they were shown before then.
departures = Table(
    "departures",
    metadata,
    Column("person_id", BigInteger, ForeignKey("people.id"), primary_key=True),
    required("left_at", Time),
)

# A turn is known by its chat and the generation of its lease.
load_receipts = Table(
    "load_receipts",
    metadata,
    Column("chat_id", BigInteger, primary_key=True),
    Column("lease_generation", BigInteger, primary_key=True),
    required("conversation_id", Uuid),
    required("revision", BigInteger),
    required("plugin", Text),
    required("build_digest", Text),
    required("schema_digest", Text),
    required("nonce_hash", Text),
    *choice("status", "active", "consumed", "invalidated", "expired", default=True),
    required("expires_at", Time),
    created_at(),
)

# One row for each turn, with a receipt for each of its calls.
context_receipts = Table(
    "context_receipts",
    metadata,
    Column("chat_id", BigInteger, primary_key=True),
    Column("lease_generation", BigInteger, primary_key=True),
    required("calls", JSON),
    created_at(),
    Index("context_receipts_failed", "created_at", postgresql_where="calls -> -1 ->> 'failure' IS NOT NULL"),
)

# The tokens that each person's turns cost on each day in UTC, over all their chats.
token_use = Table(
    "token_use",
    metadata,
    Column("day", Date, primary_key=True),
    Column("person_id", BigInteger, primary_key=True),
    required("input_tokens", BigInteger),
    required("output_tokens", BigInteger),
    created_at(),
)

# Rows with one `message_id` are one message: it is sent, then perhaps edited or cleared of its buttons.
# A Telegram row loses its body once sent. Web rows keep theirs, since they are the transcript.
outbox = Table(
    "outbox",
    metadata,
    Column("chat_id", BigInteger, primary_key=True),
    Column("id", BigInteger, Identity(), primary_key=True),
    required("message_id", Uuid),
    *choice("verb", "send", "edit", "clear"),
    Column("body", JSON(none_as_null=True)),
    Column("draft_id", Uuid),
    *choice("state", "pending", "sent", "dropped", default=True),
    Column("external_id", Text),
    required("unasked", Boolean, "false"),
    # A lost alert does not count as a dropped message, or one alert could lead to the next for ever.
    required("is_alert", Boolean, "false"),
    Column("late_at", Time),
    required("revision", BigInteger, "0"),
    # Sends that may have been shown although we never heard so.
    required("unsure", Integer, "0"),
    # A send has begun and is not settled. If its notifier dies, the next claim counts it as unsure.
    required("sending", Boolean, "false"),
    # The last try met an outage. While such a row waits, no notifier sends without asking Telegram first.
    required("stalled", Boolean, "false"),
    # The reminders that this message rings, which ring again if it cannot be delivered.
    Column("task_ids", ARRAY(Uuid)),
    # For a result or a ring: the tasks that a reply to it is about.
    Column("about", ARRAY(Uuid)),
    # For "clear": the external id of a copy that an unsure send may have left, as a tap on it told us.
    Column("copy_id", Text),
    # What a model may be told of it, and in which conversation. Unlike the body, this holds no button's data.
    Column("sight", JSON(none_as_null=True)),
    Column("conversation_id", Uuid),
    *lease("outbox"),
    Column("sent_at", Time),
    # When it was dropped for good. A ring that goes back to its alarm is dropped, but not lost.
    Column("lost_at", Time),
    created_at(),
    Index("outbox_answers_due", "due_at", postgresql_where="due_at IS NOT NULL AND NOT unasked"),
    Index("outbox_lost", "lost_at", postgresql_where="lost_at IS NOT NULL"),
    Index("outbox_stalled", "chat_id", postgresql_where="stalled AND due_at IS NOT NULL"),
    Index("outbox_unsure", "chat_id", "message_id", postgresql_where="unsure > 0 OR sending"),
    Index("outbox_waiting", "chat_id", "id", postgresql_where="due_at IS NOT NULL"),
    Index("outbox_one_send_at_a_time", "chat_id", unique=True, postgresql_where="lease_owner IS NOT NULL"),
    CheckConstraint("(due_at IS NOT NULL) = (state = 'pending')", name="pending_is_due"),
)

# The messages that ring a reminder which is still open. A trigger takes their buttons off once it no longer is.
open_rings = Table(
    "open_rings",
    metadata,
    Column("task_id", Uuid, primary_key=True),
    Column("message_id", Uuid, primary_key=True, index=True),
    required("chat_id", BigInteger),
    Column("presentation_id", Uuid),  # The buttons of a message that a tap turns into its result.
    created_at(),
)
