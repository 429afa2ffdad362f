"""The files that a plugin can read: those that an admin has given it, and those that it has stored for a person."""

from collections.abc import Mapping

from sqlalchemy import ColumnElement, Connection, delete, func, select
from sqlalchemy.dialects.postgresql import insert

from sayso_shared.db.tables import own_attachments as own
from sayso_shared.db.tables import plugin_attachments as admins


def read_attachment(connection: Connection, plugin_id: str, person_id: int, name: str) -> bytes | None:
    """Return the admin's file of this name, or else the person's own, or None."""
    content: bytes | None = connection.scalar(
        select(admins.c.content).where(admins.c.plugin_id == plugin_id, admins.c.name == name)
    )
    return read_own(connection, plugin_id, person_id, name) if content is None else content


def read_own(connection: Connection, plugin_id: str, person_id: int, name: str) -> bytes | None:
    content: bytes | None = connection.scalar(
        select(own.c.content).where(_theirs(plugin_id, person_id), own.c.name == name)
    )
    return content


def admin_sizes(connection: Connection, plugin_id: str) -> dict[str, int]:
    """Return the size in bytes of each file that an admin has given the plugin, by its name."""
    query = select(admins.c.name, func.length(admins.c.content)).where(admins.c.plugin_id == plugin_id)
    return dict(connection.execute(query.order_by(admins.c.name)).all())


def own_sizes(connection: Connection, plugin_id: str, person_id: int) -> dict[str, int]:
    """Return the size in bytes of each file that the plugin has stored for this person, by its name."""
    query = select(own.c.name, func.length(own.c.content)).where(_theirs(plugin_id, person_id))
    return dict(connection.execute(query.order_by(own.c.name)).all())


def write_own(connection: Connection, plugin_id: str, person_id: int, files: Mapping[str, bytes | None]) -> None:
    """Store these files for the person in place of any of the same names. None deletes one."""
    for name, content in sorted(files.items()):
        if content is None:
            connection.execute(delete(own).where(_theirs(plugin_id, person_id), own.c.name == name))
        else:
            adding = insert(own).values(plugin_id=plugin_id, person_id=person_id, name=name, content=content)
            connection.execute(adding.on_conflict_do_update(own.primary_key, set_={"content": adding.excluded.content}))


def _theirs(plugin_id: str, person_id: int) -> ColumnElement[bool]:
    return (own.c.plugin_id == plugin_id) & (own.c.person_id == person_id)
