"""Every table. Legal states, uniqueness and single use are constraints here, not only checks in Python.

Records that retention deletes on their own schedules have no foreign keys between them, so each can go alone.
"""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    Date,
    DateTime,
    ForeignKey,
    Identity,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    Uuid,
    func,
    text,
)
from sqlalchemy import Time as ClockTime
from sqlalchemy.dialects.postgresql import ARRAY, JSON

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_pkey",
        "ix": "%(table_name)s_by_%(column_0_N_name)s",
        "uq": "%(table_name)s_unique_%(column_0_N_name)s",
        "fk": "%(table_name)s_%(column_0_name)s_fkey",
        "ck": "%(table_name)s_%(constraint_name)s",
    }
)
Time = DateTime(timezone=True)


def required(name: str, kind: Any, default: str | None = None, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, server_default=text(default) if default else None, **options)


def choice(name: str, *values: str, default: bool = False) -> tuple[Column[Any], CheckConstraint]:
    """A text column with a closed set of values, of which the first may be the default."""
    quoted = [f"'{value}'" for value in values]
    check = CheckConstraint(f"{name} IN ({', '.join(quoted)})", name=f"known_{name}")
    return required(name, Text, quoted[0] if default else None), check


def person(name: str = "person_id") -> Column[Any]:
    return Column(name, BigInteger, ForeignKey("people.id"), nullable=False)


def created_at() -> Column[Any]:
    """Indexed for retention."""
    return required("created_at", Time, "now()", index=True)


def lease(table: str) -> tuple[Column[Any] | Index, ...]:
    """What makes a row work. `due_at` is when a worker may next take it: while it is leased, the lease's end."""
    return (
        Column("due_at", Time),
        Column("lease_owner", Integer),
        required("lease_generation", BigInteger, "0"),
        required("tries", Integer, "0"),
        Index(f"{table}_due", "due_at", postgresql_where="due_at IS NOT NULL"),
    )


people = Table(
    "people",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    required("name", Text),
    *choice("role", "operator", "admin", default=True),
    required("timezone", Text),
    required("active", Boolean, "true"),
    # A person has every built-in permission but these, including those that a later release adds.
    required("revoked", ARRAY(Text), "'{}'"),
    Column("signed_in_at", Time),
    required("created_at", Time, "now()"),
)
Index("people_unique_name", func.lower(people.c.name), unique=True)

# One person in one channel. Everybody has a web chat, whose address is their id. A Telegram chat's address is the
# Telegram user id. Unlinking clears the address for good and linking makes a new chat, so nothing that was meant for
# one account can reach another.
chats = Table(
    "chats",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    person(),
    *choice("channel", "telegram_private", "web"),
    Column("address", Text),
    Column("thread_id", BigInteger),
    required("blocked", Boolean, "false"),
    required("conversation_id", Uuid, "gen_random_uuid()"),
    # Each input raises the revision. Those above `answered` are waiting for a turn.
    required("revision", BigInteger, "0"),
    required("answered", BigInteger, "0"),
    # The last input whose turn failed. It may have been a correction, so older previews must be shown again.
    required("unapplied", BigInteger, "0"),
    required("needs_model", Boolean, "true"),
    *lease("chats"),
    UniqueConstraint("channel", "address"),
    Index("chats_one_for_each_channel", "person_id", "channel", unique=True, postgresql_where="address IS NOT NULL"),
    CheckConstraint("(due_at IS NOT NULL) = (revision > answered)", name="unanswered_is_due"),
)

# Invite and sign-in links. Only a code's hash is kept.
codes = Table(
    "codes",
    metadata,
    Column("hash", Text, primary_key=True),
    *choice("kind", "invite", "login"),
    person(),
    required("expires_at", Time),
    Column("used_at", Time),
    created_at(),
)

# Signed-in browsers, by the hash of their cookie.
browsers = Table(
    "browsers",
    metadata,
    Column("hash", Text, primary_key=True),
    person(),
    required("expires_at", Time),
    created_at(),
)

# The keys of things that must happen once: an update's handling, or a stranger's hourly reply.
seen = Table("seen", metadata, Column("key", Text, primary_key=True), created_at())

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

# A conversation as the model sees it.
events = Table(
    "events",
    metadata,
    Column("chat_id", BigInteger, primary_key=True),
    Column("conversation_id", Uuid, primary_key=True),
    Column("id", BigInteger, Identity(), primary_key=True),
    *choice("role", "user", "assistant"),
    required("text", Text),
    required("excerpt", Text, "''"),
    # The person's own day when they sent it, which their "tomorrow" counts from.
    Column("day", Date),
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
    created_at(),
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
    *choice("state", "collecting", "ready", "submitted", "abandoned"),
    required("revision", Integer),
    required("version", Integer),
    Column("awaiting", Text),
    Column("clock_time", Text),
    Column("shown", JSON(none_as_null=True)),
    required("updated_at", Time, "now()"),
    created_at(),
    Index("drafts_open", "conversation_id", "updated_at", postgresql_where="state IN ('collecting', 'ready')"),
)

# A trigger keeps everything but the state from changing, and the state from changing twice.
proposals = Table(
    "proposals",
    metadata,
    Column("id", Uuid, primary_key=True),
    required("chat_id", BigInteger),
    Column("draft_id", Uuid),  # None for a shortcut.
    required("version", Integer),
    required("payload", Text),
    required("payload_hash", Text),
    required("preview_hash", Text),
    required("plugin", Text),
    required("contract_digest", Text),
    required("permissions", ARRAY(Text)),
    required("roles", ARRAY(Text)),
    required("is_outside", Boolean),
    *choice("state", "presented", "superseded", "expired", "canceled", "claimed", "conflicted", default=True),
    required("expires_at", Time),
    created_at(),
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
    required("revision", BigInteger, "0"),  # Of the input that led to it. With the chat, it is the correlation id.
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

tasks = Table(
    "tasks",
    metadata,
    Column("id", Uuid, primary_key=True),
    required("number", Integer),  # Given by a trigger.
    required("revision", Integer, "1"),
    required("description", Text),
    required("date", Date),
    Column("time", ClockTime),
    Column("repeat", Text),
    *choice("status", "todo", "done", default=True),
    required("source", Text, "'conversational-agent'"),
    person("assignee_id"),
    person("created_by"),
    required("timezone", Text),
    required("attempt_id", Uuid),
    required("proposal_id", Uuid),
    required("proposal_version", Integer),
    required("payload_hash", Text),
    required("created_at", Time, "now()"),
    required("updated_at", Time, "now()"),
    Index(None, "assignee_id", "status", "date"),
    Index("tasks_repeating", "assignee_id", postgresql_where="repeat IS NOT NULL AND status = 'todo'"),
    UniqueConstraint("assignee_id", "number"),
    CheckConstraint("char_length(description) BETWEEN 1 AND 500", name="description_length"),
    CheckConstraint("repeat IS NULL OR time IS NOT NULL", name="repeat_has_a_time"),
)

task_numbers = Table(
    "task_numbers",
    metadata,
    Column("person_id", BigInteger, ForeignKey("people.id"), primary_key=True),
    required("last", Integer),
)

# How far each reminder has rung. It is apart from the task, which stays as it was approved.
# Here and in `digests`, `due_at` only says when to look. Setting it to now is always safe.
alarms = Table(
    "alarms",
    metadata,
    Column("task_id", Uuid, ForeignKey("tasks.id", ondelete="CASCADE"), primary_key=True),
    required("person_id", BigInteger, index=True),
    Column("day", Date),
    Column("rang_on", Date),  # The last ring, until it is done.
    Column("snoozed_until", Time),
    Column("due_at", Time, server_default=text("now()")),
    Index("alarms_due", "due_at", postgresql_where="due_at IS NOT NULL"),
)

digests = Table(
    "digests",
    metadata,
    Column("person_id", BigInteger, ForeignKey("people.id"), primary_key=True),
    Column("time", ClockTime, server_default=text("'08:00:00'::time without time zone")),  # None is off.
    Column("day", Date),  # None until it has been worked out.
    Column("sent_on", Date),
    Column("due_at", Time, server_default=text("now()")),
    Index("digests_due", "due_at", postgresql_where="due_at IS NOT NULL"),
)

# A person's calendar feed, by the hash of its token.
calendars = Table(
    "calendars",
    metadata,
    Column("person_id", BigInteger, ForeignKey("people.id"), primary_key=True),
    required("hash", Text, unique=True),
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
    Column("late_at", Time),
    required("revision", BigInteger, "0"),
    # Sends that may have been shown although we never heard so.
    required("unsure", Integer, "0"),
    *lease("outbox"),
    Column("sent_at", Time),
    created_at(),
    Index("outbox_answers_due", "due_at", postgresql_where="due_at IS NOT NULL AND NOT unasked"),
    Index("outbox_dropped", "created_at", postgresql_where="state = 'dropped'"),
    Index("outbox_waiting", "chat_id", "id", postgresql_where="due_at IS NOT NULL"),
    Index("outbox_one_send_at_a_time", "chat_id", unique=True, postgresql_where="lease_owner IS NOT NULL"),
    CheckConstraint("(due_at IS NOT NULL) = (state = 'pending')", name="pending_is_due"),
)

# An installed plugin's archive, lock entry, grant and settings. `generation` takes a new random value at every change
# that workers must see. The grant is the access that an admin reviewed, which covers all that the manifest asks for.
installed_plugins = Table(
    "installed_plugins",
    metadata,
    Column("id", Text, primary_key=True),
    Column("position", BigInteger, Identity(), nullable=False),
    required("generation", Uuid, "gen_random_uuid()"),
    required("archive", LargeBinary),
    required("manifest", JSON),
    required("schema_digest", Text),
    required("build_digest", Text),
    required("signer", Text),
    required("source", Text),
    required("granted", JSON),
    required("settings", JSON, "'{}'::json"),  # With their defaults filled in, and without the secret ones.
    Column("secrets", Text),
    required("secret_names", ARRAY(Text), "'{}'"),
    *choice("hook_state", "none", "pending", "running", "completed", "failed", default=True),
    Column("hook_owner", Integer),
    Column("hook_build", Text),  # The build whose install hook ran.
    required("created_at", Time, "now()"),
)

# Files that an admin has given a plugin to read.
plugin_attachments = Table(
    "plugin_attachments",
    metadata,
    Column("plugin_id", Text, ForeignKey("installed_plugins.id", ondelete="CASCADE"), primary_key=True),
    Column("name", Text, primary_key=True),
    required("content", LargeBinary),
)

# The switches that are off.
pauses = Table("pauses", metadata, Column("name", Text, primary_key=True), required("created_at", Time, "now()"))

# Ids, safe codes and digests only: no conversation text and no Telegram id.
audit = Table(
    "audit",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    required("action", Text),
    Column("person_id", BigInteger),
    required("details", JSON, "'{}'::json"),
    created_at(),
)
