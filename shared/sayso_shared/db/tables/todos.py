"""The tables of todos, their lists, their timers and their calendar feeds."""

from sqlalchemy import (
    ARRAY,
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    Date,
    DateTime,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    Uuid,
    text,
)
from sqlalchemy import Time as ClockTime
from sqlalchemy.dialects.postgresql import JSONB

from sayso_shared.db.tables.columns import Time, choice, created_at, metadata, person, required

lists = Table(
    "lists",
    metadata,
    Column("id", Uuid, primary_key=True, server_default=text("gen_random_uuid()")),
    person(),
    required("name", Text),
    required("key", Text),  # The name as `sayso.search.list_key` gives it.
    required("created_at", Time, "now()"),
    UniqueConstraint("person_id", "key"),
    CheckConstraint("char_length(name) BETWEEN 1 AND 60", name="name_length"),
)

# Everybody on a list apart from its creator, with the name by which they know it. That differs from the list's own if
# they see another list of that name. Only the SQL functions `join_list` and `leave_list` add and remove rows.
list_members = Table(
    "list_members",
    metadata,
    Column("list_id", Uuid, ForeignKey("lists.id"), primary_key=True),
    Column("person_id", BigInteger, ForeignKey("people.id"), primary_key=True),
    required("name", Text),
    required("key", Text),
    required("created_at", Time, "now()"),
    required("named_at", Time, "now()"),
    UniqueConstraint("person_id", "key"),
)

tasks = Table(
    "tasks",
    metadata,
    Column("id", Uuid, primary_key=True),
    required("number", Integer),  # Given by a trigger.
    required("revision", Integer, "1"),
    required("description", Text),
    Column("date", Date),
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
    Column("list_id", Uuid, ForeignKey("lists.id")),
    Column("note", Text),
    required("important", Boolean, "false"),
    Column("finished_at", Time),
    required("later_times", ARRAY(ClockTime, as_tuple=True), "'{}'::time without time zone[]"),
    # Occurrences, as their person's clock shows them.
    required("skipped", ARRAY(DateTime, as_tuple=True), "'{}'::timestamp without time zone[]"),
    required("moved", ARRAY(DateTime, as_tuple=True), "'{}'::timestamp without time zone[]"),
    # Who added it to a shared list and has since left. It has passed to the list's creator, and does not ring.
    Column("left_by", BigInteger, ForeignKey("people.id")),
    Index(None, "assignee_id", "status", "date"),
    Index("tasks_on_a_list", "list_id", "status", postgresql_where="list_id IS NOT NULL"),
    Index("tasks_with_an_alarm", "assignee_id", "status", postgresql_where="time IS NOT NULL OR repeat IS NOT NULL"),
    UniqueConstraint("assignee_id", "number"),
    CheckConstraint("char_length(description) BETWEEN 1 AND 500", name="description_length"),
    CheckConstraint("later_times = '{}' OR (time < ALL (later_times)) IS TRUE", name="later_times_follow_time"),
    CheckConstraint("date IS NOT NULL OR (time IS NULL AND repeat IS NULL)", name="time_has_a_date"),
    CheckConstraint("char_length(note) BETWEEN 1 AND 4000", name="note_length"),
)

# A person's short number for an item that somebody else added to one of their lists. Triggers keep these rows.
member_numbers = Table(
    "member_numbers",
    metadata,
    Column("task_id", Uuid, ForeignKey("tasks.id", ondelete="CASCADE"), primary_key=True),
    Column("person_id", BigInteger, ForeignKey("people.id"), primary_key=True),
    required("number", Integer),
    required("status", Text),  # The task's, so that years of ticked items do not slow the reading of open ones.
    UniqueConstraint("person_id", "number"),
    Index(None, "person_id", "status"),
)

# The two views that say what each person may see, under their own names and numbers.
visible_lists = Table(
    "visible_lists",
    MetaData(),
    Column("creator_id", BigInteger),
    *(Column(column.name, column.type) for column in lists.c["person_id", "id", "name", "key"]),
)
visible_tasks = Table(
    "visible_tasks",
    MetaData(),
    Column("person_id", BigInteger),
    *(
        Column(column.name, column.type)
        for column in (
            *tasks.c["number", "id", "revision", "description", "date", "time", "repeat", "status", "timezone"],
            *tasks.c["assignee_id", "created_by", "left_by", "list_id", "note", "important", "finished_at"],
            *tasks.c["later_times", "skipped", "moved"],
        )
    ),
)

# Each deleted task or list as it was, for as long as its Undo button works, and each name that a member has lost for
# a shared list. No service can read it.
deletions = Table(
    "deletions",
    metadata,
    Column("id", Uuid, primary_key=True),
    required("person_id", BigInteger),
    required("was", JSONB),
    created_at(),
    Index("deletions_of_a_name", "person_id", "created_at", postgresql_where="was ? 'lost_key'"),
)

task_numbers = Table(
    "task_numbers",
    metadata,
    Column("person_id", BigInteger, ForeignKey("people.id"), primary_key=True),
    required("last", Integer),
)

# How far each reminder has rung. It is apart from the task, which stays as it was approved.
# A repeat with no time has an alarm too, which never rings and only holds the day that is due.
# Here and in `digests`, `due_at` only says when to look. Setting it to now is always safe.
alarms = Table(
    "alarms",
    metadata,
    Column("task_id", Uuid, ForeignKey("tasks.id", ondelete="CASCADE"), primary_key=True),
    required("person_id", BigInteger, index=True),
    Column("day", Date),
    Column("rang_on", Date),  # The last ring, until it is done.
    # The times of those two rings, unless they are at the task's `time`.
    Column("ring_time", ClockTime),
    Column("rang_time", ClockTime),
    Column("snoozed_until", Time),
    Column("snoozed_at", Time),  # If this lies ahead, the snooze was timed by a fast clock.
    # A snooze that Done has put aside, and the ring that it was for. Undo brings it back.
    Column("shelved_snooze", Time),
    Column("shelved_for", DateTime),
    required("missed", Boolean, "false"),  # A ring has not reached the person, and comes late when it can.
    # When an important reminder rings again, how often it still may, and the revision of the task that rang.
    Column("again_at", Time),
    required("agains_left", Integer, "0"),
    Column("rang_revision", Integer),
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
