"""The tables of people, their chats, and how they get in."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    Identity,
    Index,
    Table,
    Text,
    UniqueConstraint,
    Uuid,
    func,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSON

from sayso_shared.db.tables.columns import Time, choice, created_at, lease, metadata, person, required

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
    # A message was given up on, and the person is yet to be told so.
    required("untold", Boolean, "false"),
    required("conversation_id", Uuid, "gen_random_uuid()"),
    # Each input raises the revision. Those above `answered` are waiting for a turn.
    required("revision", BigInteger, "0"),
    required("answered", BigInteger, "0"),
    # The last input whose turn failed. It may have been a correction, so older previews must be shown again.
    required("unapplied", BigInteger, "0"),
    required("needs_model", Boolean, "true"),
    # Which input, if it is a message, gives the reason for declining which request.
    Column("awaited_reason", JSON(none_as_null=True)),
    *lease("chats"),
    UniqueConstraint("channel", "address"),
    Index("chats_one_for_each_channel", "person_id", "channel", unique=True, postgresql_where="address IS NOT NULL"),
    Index("chats_blocked", "person_id", postgresql_where="blocked"),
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
