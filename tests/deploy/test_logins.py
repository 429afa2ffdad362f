"""`sayso migrate` keeps the services' logins as it is told, or says why it cannot."""

import pytest
from pydantic import SecretStr
from sqlalchemy import NullPool, text

from sayso_shared.db.database import create_engine
from sayso_shared.db.grants import check_membership, grant_roles
from sayso_shared.db.logins import set_logins
from sayso_shared.errors import PlainError
from sayso_shared.settings.groups import MigrationSettings, load


@pytest.fixture
def connection(database_url):
    """Never committed, since roles belong to the whole server."""
    with create_engine(database_url, poolclass=NullPool).connect() as connection:
        yield connection


def test_a_login_takes_a_new_password_and_loses_other_roles(connection):
    stored = text("SELECT rolpassword FROM pg_authid WHERE rolname = 'sayso_web_login'")
    set_logins(connection, {"web": SecretStr("old")})
    old = connection.scalar(stored)
    connection.exec_driver_sql("GRANT sayso_executor TO sayso_web_login")
    set_logins(connection, {"web": SecretStr("it's 100% new")})
    assert connection.scalar(stored) != old
    assert not connection.scalar(text("SELECT pg_has_role('sayso_web_login', 'sayso_executor', 'MEMBER')"))


def test_a_user_who_did_not_create_the_roles_is_told_what_to_do(connection):
    grant_roles(connection)
    connection.exec_driver_sql("CREATE ROLE newcomer CREATEROLE; SET ROLE newcomer")
    with pytest.raises(PlainError, match="superuser grant sayso_ingress, "):
        check_membership(connection)
    with pytest.raises(PlainError, match="may not manage sayso_web_login"):
        set_logins(connection, {"web": SecretStr("new")})


@pytest.mark.parametrize("value", ["canary", "retention=canary", "web=canary,runtime="])
def test_bad_passwords_are_refused_and_not_quoted(monkeypatch, value):
    monkeypatch.setenv("SAYSO_LOGIN_PASSWORDS", value)
    with pytest.raises(PlainError, match=r"^SAYSO_LOGIN_PASSWORDS must be service=password, comma separated\.$"):
        load(MigrationSettings)
