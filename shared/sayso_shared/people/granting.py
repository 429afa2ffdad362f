"""Reads, grants and revokes a person's permissions. `by` is the admin who does it, or None for the command line."""

from sqlalchemy import Connection, Text, func, literal, select, update

from sayso_shared.db.audit import write_audit
from sayso_shared.db.tables import people
from sayso_shared.errors import PlainError
from sayso_shared.people.permissions import PERMISSIONS, to_use
from sayso_shared.people.plugin_users import add_user, read_users


def read_permissions(connection: Connection, person_id: int) -> dict[str, bool]:
    """Return every permission, with whether the person has it. A revocation is listed even if its plugin is gone."""
    role, revoked = connection.execute(select(people.c.role, people.c.revoked).where(people.c.id == person_id)).one()
    of_plugins = {to_use(id): users.include(person_id, role) for id, users in read_users(connection).items()}
    return dict.fromkeys(PERMISSIONS, True) | of_plugins | dict.fromkeys(revoked, False)


def set_permission(
    connection: Connection, person_id: int, permission: str, granted: bool, by: int | None = None
) -> bool:
    """Grant or revoke a permission, and return whether that is a change.

    A grant ends with its plugin. A revocation outlasts it, so that reinstalling lets nobody back in.
    """
    if permission not in (known := read_permissions(connection, person_id)):
        raise PlainError(f"The permission must be one of these: {', '.join(known)}.")
    if changed := (_grant if granted else _revoke)(connection, person_id, permission):
        action = "permission.granted" if granted else "permission.revoked"
        write_audit(connection, action, person_id, permission=permission, by=by)
    return changed


def _grant(connection: Connection, person_id: int, permission: str) -> bool:
    lifting = update(people).where(people.c.id == person_id, people.c.revoked.contains([permission]))
    remaining = func.array_remove(people.c.revoked, literal(permission, Text))
    changed = bool(connection.execute(lifting.values(revoked=remaining)).rowcount)
    # An admin is not named as a user, so that they lose the plugin if they lose the role.
    role = connection.execute(select(people.c.role).where(people.c.id == person_id)).scalar_one()
    for plugin_id, users in read_users(connection).items():
        if to_use(plugin_id) == permission and not users.include(person_id, role):
            changed |= add_user(connection, plugin_id, person_id)
    return changed


def _revoke(connection: Connection, person_id: int, permission: str) -> bool:
    revoking = update(people).where(people.c.id == person_id, ~people.c.revoked.contains([permission]))
    revoked = func.array_append(people.c.revoked, literal(permission, Text))
    return bool(connection.execute(revoking.values(revoked=revoked)).rowcount)
