"""What an upgrade makes of the todos that an earlier release has stored."""

import datetime

from sqlalchemy import NullPool

from sayso_shared.db.database import create_engine
from sayso_shared.db.migrate import upgrade
from sayso_shared.todos.store import StoredTodos
from tests.kit.stores import sql

CHANGED_AT = datetime.datetime(2026, 3, 4, 23, 30, tzinfo=datetime.UTC)
OLD_TODOS = f"""
INSERT INTO people (name, timezone) VALUES ('Ann', 'Asia/Tokyo');
INSERT INTO tasks (id, attempt_id, proposal_id, proposal_version, payload_hash, assignee_id, created_by, description,
    date, timezone, status, updated_at)
SELECT id, id, id, 1, '', 1, 1, status, '2026-01-01', 'UTC', status, '{CHANGED_AT}'
FROM (SELECT gen_random_uuid() AS id, unnest('{{todo,done}}'::text[]) AS status) AS old
"""


def test_a_finished_todo_counts_as_finished_at_its_last_change_on_its_persons_clock(database_url):
    sql(database_url, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    with create_engine(database_url, poolclass=NullPool).begin() as connection:
        upgrade(connection, "0002")
        connection.exec_driver_sql(OLD_TODOS)
        upgrade(connection)
        todos, day = StoredTodos(connection, 1), datetime.date(2026, 3, 5)
        assert [todo.finished_at for todo in todos.get_many([1, 2])] == [None, CHANGED_AT]
        assert todos.search(done=True, finished_from=day, finished_to=day)[1] == 1
        assert todos.search(done=True, finished_to=CHANGED_AT.date())[1] == 0
