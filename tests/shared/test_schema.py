"""The tables, the migrations and the roles agree, and migrating is safe."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import NullPool

from sayso_shared.db.database import create_engine
from sayso_shared.db.migrate import MIGRATIONS, SCHEMA_VERSION, migrate
from sayso_shared.db.tables import metadata
from sayso_shared.errors import PlainError
from tests.kit.stores import sql

RULES = """
SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = 'public'::regnamespace
UNION SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = 'public'
"""


def emptied(url):
    sql(url, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    return url


def test_the_migrations_build_exactly_the_tables(databases):
    migrated, declared = databases.new(), emptied(databases.new())
    with create_engine(migrated, poolclass=NullPool).connect() as connection:
        context = MigrationContext.configure(connection, opts={"compare_server_default": True})
        assert compare_metadata(context, metadata) == []
    metadata.create_all(create_engine(declared, poolclass=NullPool))
    assert {rule for rule in sql(migrated, RULES) if "alembic" not in rule[0]} == set(sql(declared, RULES))
    assert ScriptDirectory(MIGRATIONS).get_current_head() == SCHEMA_VERSION


def test_several_processes_can_migrate_at_once(database_url):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(migrate, [emptied(database_url)] * 4))
    assert sql(database_url, "SELECT version_num FROM alembic_version") == [(SCHEMA_VERSION,)]


def test_an_older_release_refuses_a_newer_database(database_url):
    sql(database_url, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(PlainError, match="newer Sayso"):
        migrate(database_url)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE proposals SET payload = '{}' WHERE chat_id = %s",
        "UPDATE proposals SET expires_at = now() WHERE chat_id = %s",
        "UPDATE proposals SET state = 'presented' WHERE chat_id = %s",
        "UPDATE presentations SET state = 'active', pressed = NULL WHERE chat_id = %s",
        "UPDATE attempts SET state = 'queued', finished_at = NULL, due_at = now() WHERE chat_id = %s",
        "INSERT INTO attempts (id, proposal_id, payload_hash, person_id, chat_id, message_id, due_at)"
        " SELECT gen_random_uuid(), proposal_id, '', 0, 0, id, now() FROM attempts WHERE chat_id = %s",
    ],
)
def test_the_schema_itself_refuses_a_changed_proposal_or_a_second_use(sayso, chat, statement):
    chat.tap(chat.propose(), "Approve")
    with psycopg.connect(sayso.database_url) as connection, pytest.raises(psycopg.IntegrityError):
        connection.execute(statement, [chat.id])
