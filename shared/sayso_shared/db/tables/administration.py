"""The tables of what admins set and were told, and the audit trail."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ForeignKey,
    Identity,
    Integer,
    LargeBinary,
    Table,
    Text,
    Uuid,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSON

from sayso_shared.db.tables.columns import Time, choice, created_at, metadata, required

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
    # Who may use it besides admins, unless their permission is revoked.
    required("for_everybody", Boolean, "false"),
    required("user_ids", ARRAY(BigInteger), "'{}'"),
)

# Files that an admin has given a plugin to read.
plugin_attachments = Table(
    "plugin_attachments",
    metadata,
    Column("plugin_id", Text, ForeignKey("installed_plugins.id", ondelete="CASCADE"), primary_key=True),
    Column("name", Text, primary_key=True),
    required("content", LargeBinary),
)

# What each person has given a plugin for themselves.
plugin_accounts = Table(
    "plugin_accounts",
    metadata,
    Column("plugin_id", Text, ForeignKey("installed_plugins.id", ondelete="CASCADE"), primary_key=True),
    Column("person_id", BigInteger, ForeignKey("people.id", ondelete="CASCADE"), primary_key=True),
    required("settings", JSON, "'{}'::json"),  # Without their defaults, and without the secret ones.
    Column("secrets", Text),
)

# Files that a plugin has stored for one person.
own_attachments = Table(
    "own_attachments",
    metadata,
    Column("plugin_id", Text, ForeignKey("installed_plugins.id", ondelete="CASCADE"), primary_key=True),
    Column("person_id", BigInteger, ForeignKey("people.id", ondelete="CASCADE"), primary_key=True),
    Column("name", Text, primary_key=True),
    required("content", LargeBinary),
)

# What needs a second approval, and from whom. A target is a plugin's id, alone or with a dot and an action.
approval_rules = Table(
    "approval_rules",
    metadata,
    Column("target", Text, primary_key=True),
    required("permissions", ARRAY(Text)),  # Any proposal that needs one of these is covered too.
    required("approver_ids", ARRAY(BigInteger)),
    required("from_admins", Boolean),
    required("revision", Uuid, "gen_random_uuid()"),  # New at every change, and part of the policy digest.
)

# The switches that are paused.
pauses = Table("pauses", metadata, Column("name", Text, primary_key=True), required("created_at", Time, "now()"))

# The last thing that an admin's chat was told about each trouble.
alerts = Table(
    "alerts",
    metadata,
    Column("chat_id", BigInteger, ForeignKey("chats.id", ondelete="CASCADE"), primary_key=True),
    Column("trouble", Text, primary_key=True),
    required("is_cleared", Boolean),
    Column("latest_at", Time),  # The trouble's latest occurrence that the chat knows of.
    required("streak", Integer),  # How many alerts there have been without a quiet hour between them.
    required("told_at", Time),
)

# Ids, safe codes and hashes only: no conversation text and no Telegram id.
audit = Table(
    "audit",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    required("action", Text),
    Column("person_id", BigInteger),
    required("details", JSON, "'{}'::json"),
    created_at(),
)
