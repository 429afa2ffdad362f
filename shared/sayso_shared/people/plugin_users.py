"""Reads, extends and describes the set of people who may use each installed plugin."""

from sqlalchemy import BigInteger, Connection, func, literal, or_, select, update
from sqlalchemy.dialects.postgresql import JSONB

from sayso_shared.db.tables import installed_plugins as plugins
from sayso_shared.db.tables import people
from sayso_shared.people.permissions import Users, to_use

HOOKS_STAY = "Its hooks still see the proposals of people who may not use it. Only removing the plugin stops them."


def read_users(connection: Connection) -> dict[str, Users]:
    """Return the users of every installed plugin, by its id."""
    rows = connection.execute(select(*plugins.c["id", "for_everybody", "user_ids"]).order_by(plugins.c.position))
    return {row.id: Users(row.for_everybody, frozenset(row.user_ids)) for row in rows}


def find_hooked(connection: Connection) -> set[str]:
    """Return the permission to use each plugin that has a transform, guard or observer, which runs for everybody."""
    has_hook = (
        plugins.c.manifest.cast(JSONB).contains({"actions": [{"methods": {method: []}}]})
        for method in ("transform", "guard", "observe")
    )
    return set(map(to_use, connection.scalars(select(plugins.c.id).where(or_(*has_hook)))))


def add_user(connection: Connection, plugin_id: str, person_id: int) -> bool:
    """Name the person as a user of the plugin, and return whether that is a change. The caller audits it."""
    unnamed = update(plugins).where(plugins.c.id == plugin_id, ~plugins.c.user_ids.contains([person_id]))
    named = func.array_append(plugins.c.user_ids, literal(person_id, BigInteger))
    return bool(connection.execute(unnamed.values(user_ids=named, generation=func.gen_random_uuid())).rowcount)


def describe_users(connection: Connection, plugin_id: str, users: Users) -> str:
    """Return a phrase for these users of the plugin, such as "admins and Ann, but not Bob (revoked)"."""
    is_revoked = people.c.revoked.contains([to_use(plugin_id)])
    names = select(people.c.name).order_by(people.c.name)
    named = connection.scalars(names.where(people.c.id.in_(users.ids), ~is_revoked)).all()
    revoked = connection.scalars(names.where(is_revoked)).all()
    if users.everybody:
        who = "everybody, also people who are added later"
    else:
        who = f"admins and {', '.join(named)}" if named else "admins only"
    return f"{who}, but not {', '.join(revoked)} (revoked)" if revoked else who
