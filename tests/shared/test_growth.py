"""What is read for one person does not grow with what other people have stored."""

import contextlib

import pytest
from sqlalchemy import NullPool, text

from sayso_runtime.team import StoredTeam
from sayso_shared.db.database import FEW_ROWS, INDEX_PLANS, as_parameter, create_engine
from sayso_shared.requests.inbox import read_inbox
from sayso_web.todos.reading import LIST_TODOS
from tests.kit.stores import sql

# Person 1 sees one shared todo, and has got one request. Everybody else has much more.
CROWD = """
INSERT INTO people (name, role, timezone) SELECT 'Person ' || n, 'operator', 'UTC' FROM generate_series(1, 500) AS n;
INSERT INTO tasks (
    id, attempt_id, proposal_id, proposal_version, payload_hash, description, number, date, assignee_id, created_by,
    timezone
)
SELECT id, id, id, 1, '', 'Errand', n, current_date, who, who, 'UTC'
FROM (SELECT gen_random_uuid() AS id, people.id AS who, n FROM people, generate_series(1, 10) AS n) AS each
WHERE who > 1;
INSERT INTO member_numbers
SELECT id, reader, 100 * assignee_id + number, status FROM tasks, generate_series(1, 4) AS reader
WHERE reader > 1 OR (assignee_id, number) = (2, 1);
INSERT INTO requests (id, kind, sender_id, receiver_ids, plugin, action, content, target, gist)
SELECT id, 'hand_over', assignee_id, ARRAY[assignee_id - 1], 'team', 'propose_accept', '{}', '{}', '' FROM tasks
WHERE assignee_id > 2 OR number = 1;
ANALYZE;
UPDATE tasks SET date = NULL WHERE number > 5;  -- The planner's figures are always somewhat out of date.
"""
ROWS_READ = text(
    "SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relnamespace = 'public'::regnamespace"
)


def read_overview(connection):
    overviews = as_parameter([{"person_id": 1, "timezone": "UTC", "spans": [["2000-01-01", "2199-01-01"]]}])
    assert len(connection.execute(LIST_TODOS, {"overviews": overviews, "most_shown": 9, "most_counted": 9}).all()) == 1


def read_requests(connection):
    assert len(read_inbox(connection, 1).waiting) == 1
    assert StoredTeam(lambda: contextlib.nullcontext(connection), 1).handed_over() == []


@pytest.mark.parametrize(("read", "session"), [(read_overview, INDEX_PLANS), (read_requests, FEW_ROWS)])
def test_one_persons_read_touches_few_rows(database_url, read, session):
    sql(database_url, CROWD)
    with create_engine(database_url, session, poolclass=NullPool).begin() as connection:
        read(connection)
        assert 0 < connection.scalar(ROWS_READ) < 100
