"""A Postgres login for each service, for installations that run their services apart."""

from collections.abc import Mapping
from typing import cast

import psycopg
from pydantic import SecretStr
from sqlalchemy import Connection, exc, text

from sayso_shared.errors import PlainError


def set_logins(connection: Connection, passwords: Mapping[str, SecretStr]) -> None:
    """Give each of these services a login with this password, which can assume the service's roles and no others."""
    for service, password in passwords.items():
        login = f"sayso_{service}_login"
        roles = {f"sayso_{service}", "sayso_retention"} if service == "runtime" else {f"sayso_{service}"}
        try:
            _set_login(connection, login, password, roles)
        except exc.ProgrammingError as error:
            if not isinstance(error.orig, psycopg.errors.InsufficientPrivilege):
                raise
            raise PlainError(
                f"This Postgres user may not manage {login}; migrate as the user who created Sayso's roles, "
                "or unset SAYSO_LOGIN_PASSWORDS."
            ) from None


def _set_login(connection: Connection, login: str, password: SecretStr, roles: set[str]) -> None:
    # Hashed here, so that the password is in no statement that Postgres might log.
    driver = cast(psycopg.Connection, connection.connection.driver_connection)
    hashed = driver.pgconn.encrypt_password(password.get_secret_value().encode(), login.encode(), b"scram-sha-256")
    verb = "ALTER" if connection.scalar(text("SELECT to_regrole(:login)"), {"login": login}) else "CREATE"
    connection.exec_driver_sql(f"{verb} ROLE {login} LOGIN PASSWORD '{hashed.decode()}'")
    memberships = text("SELECT roleid::regrole::text FROM pg_auth_members WHERE member = to_regrole(:login)")
    held = set(connection.scalars(memberships, {"login": login}))
    for role in roles - held:
        connection.exec_driver_sql(f"GRANT {role} TO {login}")
    for role in held - roles:
        connection.exec_driver_sql(f"REVOKE {role} FROM {login}")
