"""The way into a new installation: a first admin, and a link that signs them in."""

import socket
import time

from sqlalchemy import Connection, exists, select

from sayso_cli.connecting import transaction
from sayso_shared.db.database import lock_until_commit
from sayso_shared.db.tables import chats, people
from sayso_shared.people.people import add_person, list_people
from sayso_shared.people.sign_in import issue_login
from sayso_shared.settings.groups import CoreSettings


def add_first_admin(connection: Connection, settings: CoreSettings) -> None:
    """Add a person named admin, unless the installation has people already."""
    lock_until_commit(connection, "first admin")
    if not connection.scalar(select(exists().select_from(people))):
        add_person(connection, "admin", role="admin", timezone=settings.timezone)


def welcome(settings: CoreSettings, database_url: str) -> None:
    """Print where the web chat is, once it takes connections."""
    while not is_listening(settings.web_host, settings.web_port):
        time.sleep(0.05)
    with transaction(database_url) as connection:
        news = describe_way_in(connection, settings)
    print(f"Sayso is up. {news}", flush=True)


def describe_way_in(connection: Connection, settings: CoreSettings) -> str:
    """Return how to sign in. This may end up in a log, so it holds a link only until somebody has found a way in."""
    is_admin = people.c.role == "admin"
    was_linked = exists().where(chats.c.person_id == people.c.id, chats.c.channel == "telegram_private")
    has_got_in = people.c.signed_in_at.is_not(None) | (is_admin & was_linked)
    is_in_use = connection.scalar(select(exists().select_from(people).where(has_got_in)))
    if is_in_use or not (admins := list_people(connection, is_admin, people.c.active)):
        return f"The web chat is at {settings.web_address}, and `sayso user login NAME` prints a sign-in link."
    link = f"{settings.web_address}/login/{issue_login(connection, admins[0].id)}"
    return f"Open this link to sign in as {admins[0].name}. It works once, for ten minutes:\n\n    {link}\n"


def is_listening(host: str, port: int) -> bool:
    try:
        socket.create_connection(({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port), timeout=1).close()
    except OSError:
        return False
    return True
