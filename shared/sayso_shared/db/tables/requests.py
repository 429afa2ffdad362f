"""The tables of what one person asks of another."""

from sqlalchemy import (
    BigInteger,
    CheckConstraint,
    Column,
    ForeignKey,
    Index,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    Uuid,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from sayso_shared.db.tables.columns import Time, choice, created_at, metadata, required

# Triggers keep what is asked from changing, and the state from changing twice.
requests = Table(
    "requests",
    metadata,
    Column("id", Uuid, primary_key=True),
    *choice("kind", "hand_over", "share", "approval", "agent"),
    # Where it comes from: the person, the proposal that they approved, and their message that has Withdraw.
    Column("sender_id", BigInteger),
    Column("proposal_id", Uuid),
    Column("chat_id", BigInteger),
    Column("message_id", Uuid),
    required("receiver_ids", ARRAY(BigInteger)),
    # What a receiver's tap carries out.
    required("plugin", Text),
    required("action", Text),
    required("content", JSONB),
    Column("target", JSONB(none_as_null=True)),  # For an approval, only the ids of its todos.
    required("gist", Text),  # Enough of it for a person to tell which request is meant.
    *choice("state", "open", "accepted", "declined", "withdrawn", "expired", "void", default=True),
    Column("decided_by", BigInteger),
    Column("reason", Text),  # The words of whoever declined it.
    Column("cause", Text),  # Why it is void.
    Column("accepted_proposal_id", Uuid),  # The proposal whose attempt carries it out.
    Column("told", Text),  # What its people were last told.
    Column("due_at", Time, server_default=text("now()")),  # When to look for more to tell. None once all is told.
    required("expires_at", Time, "now() + interval '7 days'"),
    Column("tapped_revision", BigInteger),  # For a second approval: the revision of its sender's chat at their tap.
    Column("closed_at", Time),
    created_at(),
    Column("agent_id", BigInteger),  # The agent that asks, in place of a sender. Its second approval has both.
    Index("requests_open_of_agent", "agent_id", postgresql_where="state = 'open'"),
    Index("requests_withdrawn_by_agent", "agent_id", "created_at", postgresql_where="state = 'withdrawn'"),
    Index(None, "sender_id"),
    Index("requests_due", "due_at", postgresql_where="due_at IS NOT NULL"),
    Index("requests_open", "sender_id", postgresql_where="state = 'open'"),
    Index(
        "requests_open_approvals",
        "target",
        postgresql_using="gin",
        postgresql_where="state = 'open' AND kind = 'approval'",
    ),
    Index(
        "requests_waiting",
        "receiver_ids",
        postgresql_using="gin",
        postgresql_with={"fastupdate": "off"},  # Or each search would read all that was added since the last vacuum.
        postgresql_where="state = 'open'",
    ),
    CheckConstraint("(state = 'accepted') = (accepted_proposal_id IS NOT NULL)", name="accepted_by_a_tap"),
    CheckConstraint("sender_id <> ALL (receiver_ids)", name="sender_is_no_receiver"),
    UniqueConstraint("proposal_id", "kind"),
)

# The messages that show a request with buttons. Each is changed to say how the request ended.
request_copies = Table(
    "request_copies",
    metadata,
    Column("request_id", Uuid, ForeignKey("requests.id", ondelete="CASCADE"), primary_key=True),
    Column("message_id", Uuid, primary_key=True),
    required("chat_id", BigInteger),
    required("presentation_id", Uuid),
    Column("proposal_id", Uuid),  # None for the sender's own message.
)

# The view of how far each request has come: its state or, once its attempt has ended, that attempt's.
request_outcomes = Table(
    "request_outcomes", MetaData(), Column("request_id", Uuid), Column("outcome", Text), Column("code", Text)
)

# The view of who is to be on a list once they accept.
list_invitations = Table(
    "list_invitations",
    MetaData(),
    Column("sender_id", BigInteger),
    Column("list_id", Text),
    Column("person_id", BigInteger),
)
