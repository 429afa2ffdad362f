"""Functions that run as the database's owner can be neither misled nor called by just anybody."""

import psycopg
import pytest

from sayso_shared.db.grants import GRANTS
from sayso_shared.db.migrate import migrate
from tests.kit.stores import sql

EXPOSED = """
SELECT proname FROM pg_proc
WHERE pronamespace = 'public'::regnamespace
    AND (proconfig @> '{"search_path=public, pg_temp"}' IS NOT TRUE OR has_function_privilege('public', oid, 'EXECUTE'))
"""
MAY_CREATE = """
SELECT has_database_privilege(%s, current_database(), 'TEMP') OR has_schema_privilege(%s, 'public', 'CREATE')
"""


def may_create(url):
    return [service for service in GRANTS if sql(url, MAY_CREATE, *[f"sayso_{service}"] * 2)[0][0]]


def test_every_function_is_pinned_and_none_is_public(database_url):
    assert sql(database_url, EXPOSED) == []


def test_migrating_takes_back_what_was_opened_since(database_url):
    """A database that is copied, or loaded from a dump, has Postgres's defaults again."""
    sql(database_url, "CREATE FUNCTION later() RETURNS int RETURN 1; GRANT CREATE ON SCHEMA public TO PUBLIC")
    assert (sql(database_url, EXPOSED), may_create(database_url)) == ([("later",)], list(GRANTS))
    migrate(database_url)
    assert (sql(database_url, EXPOSED), may_create(database_url)) == ([], [])


def test_a_temporary_table_cannot_stand_in_for_a_real_one(database_url):
    sql(database_url, "INSERT INTO people (name, role, timezone) VALUES ('ada', 'admin', 'UTC')")
    [(person,)] = sql(database_url, "SELECT id FROM people")
    with psycopg.connect(database_url) as connection:
        connection.execute("GRANT TEMPORARY ON DATABASE " + connection.info.dbname + " TO sayso_executor")
        connection.execute("GRANT INSERT ON tasks TO sayso_executor; SET ROLE sayso_executor")
        connection.execute("CREATE TEMPORARY TABLE task_numbers (person_id bigint PRIMARY KEY, last int)")
        connection.execute(
            "INSERT INTO tasks (id, attempt_id, proposal_id, proposal_version, payload_hash, assignee_id, created_by,"
            " description, date, timezone) SELECT id, id, id, 1, '', %s, %s, 'call Jane', '2031-05-20', 'UTC'"
            " FROM gen_random_uuid() AS id",
            [person, person],
        )
        assert connection.execute("SELECT * FROM pg_temp.task_numbers").fetchall() == []
    assert sql(database_url, "SELECT last FROM task_numbers") == [(1,)]


def test_an_owner_who_is_no_superuser_and_does_not_own_the_schema_can_migrate(database_url):
    name = psycopg.conninfo.conninfo_to_dict(database_url)["dbname"]
    sql(
        database_url,
        f"CREATE ROLE tenant LOGIN CREATEROLE; ALTER DATABASE {name} OWNER TO tenant; DROP SCHEMA public CASCADE;"
        "CREATE SCHEMA public; GRANT USAGE ON SCHEMA public TO PUBLIC; GRANT CREATE ON SCHEMA public TO tenant;"
        "CREATE FUNCTION theirs() RETURNS int RETURN 1",
    )
    tenant = database_url.replace("sayso@", "tenant@")
    migrate(tenant)
    assert (sql(database_url, EXPOSED), may_create(database_url)) == ([("theirs",)], [])
    with psycopg.connect(tenant) as connection:
        connection.execute("CREATE TEMPORARY TABLE staged ()")  # As import and restore do.
    with psycopg.connect(database_url) as connection, pytest.raises(psycopg.errors.InsufficientPrivilege):
        connection.execute("SET ROLE sayso_ingress; CREATE TEMPORARY TABLE tasks ()")
