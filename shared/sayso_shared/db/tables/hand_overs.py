"""The table of the todos that people have accepted from each other."""

from sqlalchemy import Column, Date, Index, PrimaryKeyConstraint, Table, Text, Uuid

from sayso_shared.db.tables.columns import Time, choice, metadata, person, required

# Each todo as its sender knows it, so that what the receiver writes into it stays private. Triggers keep its state.
# A row outlives its task for as long as an Undo could bring that back.
hand_overs = Table(
    "hand_overs",
    metadata,
    required("task_id", Uuid),
    person("sender_id"),
    person("receiver_id"),
    required("description", Text),
    Column("date", Date),
    *choice("state", "todo", "done", "deleted", "stranded", default=True),
    required("told", Text, "'todo'"),  # The state that the sender last heard of.
    Column("due_at", Time),
    PrimaryKeyConstraint("task_id", "sender_id"),
    Index(None, "sender_id"),
    Index("hand_overs_due", "due_at", postgresql_where="due_at IS NOT NULL"),
)
