"""Adds and changes people, and links them to Telegram.

Every change is audited, in the caller's transaction. `by` is the admin who made it, or None for the command line.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Text, and_, delete, exc, func, literal, select, update
from sqlalchemy.dialects import postgresql

from sayso_shared.db.audit import write_audit, write_audits
from sayso_shared.db.database import lock_until_commit
from sayso_shared.db.tables import agents, browsers, calendars, chats, codes, people
from sayso_shared.errors import PlainError
from sayso_shared.people.validation import ROLES, PersonDetails, check_details, check_name

LINKED = and_(chats.c.channel == "telegram_private", chats.c.address.is_not(None))
WITH_LINKS = people.outerjoin(chats, and_(chats.c.person_id == people.c.id, LINKED))

Imported = Literal["added", "changed", "unchanged"]


@dataclass(frozen=True)
class StoredPerson:
    """A person as the database has them, with their Telegram id if they are linked."""

    id: int
    name: str
    role: str
    timezone: str
    active: bool
    revoked: list[str]
    telegram_id: int | None
    unreachable: bool
    """Whether Telegram refuses the bot's messages to them, since they have blocked it or have never started it."""


def add_person(
    connection: Connection,
    name: str,
    *,
    role: str = "operator",
    timezone: str = "Europe/Berlin",
    telegram_id: int | None = None,
    by: int | None = None,
) -> int:
    """Add a person with a web chat, link them if a Telegram id is given, and return their id."""
    details = check_details(name, telegram_id, role, timezone)
    [person_id] = _add(connection, [details], timezone, by)
    return person_id


def import_people(connection: Connection, listed: Sequence[PersonDetails], default_timezone: str) -> Counter[Imported]:
    """Add the people whose name is new, bring the others up to date, and return how many there were of each.

    A link is never moved to another account.
    """
    lock_until_commit(connection, "import people")
    everybody = list_people(connection)
    # Postgres decides which names are the same, since its index has the last word.
    known = dict(zip(_folded(connection, [person.name for person in everybody]), everybody, strict=True))
    wanted: dict[str, PersonDetails] = {}
    for key, details in zip(_folded(connection, [details.name for details in listed]), listed, strict=True):
        if wanted.setdefault(key, details) != details:
            raise PlainError(f"{details.name} is listed twice with different values; give each person their own name.")

    new = [details for key, details in wanted.items() if key not in known]
    old = [(known[key], details) for key, details in wanted.items() if key in known]
    links = [(person.id, details) for person, details in old if _needs_link(person, details)]
    _link(connection, links)
    _add(connection, new, default_timezone)
    changed = {person.id for person, details in old if change_person(connection, person, details)}
    changed |= {person_id for person_id, _ in links}
    return Counter({"added": len(new), "changed": len(changed), "unchanged": len(old) - len(changed)})


def list_people(connection: Connection, *where: ColumnElement[bool]) -> list[StoredPerson]:
    columns = people.c["id", "name", "role", "timezone", "active", "revoked"]
    telegram_id = chats.c.address.cast(postgresql.BIGINT).label("telegram_id")
    unreachable = func.coalesce(chats.c.blocked, False).label("unreachable")
    query = select(*columns, telegram_id, unreachable).select_from(WITH_LINKS)
    return [StoredPerson(**row) for row in connection.execute(query.where(*where).order_by(people.c.id)).mappings()]


def find_person(connection: Connection, name: str) -> StoredPerson:
    """Return the person of this name, in any letter case, or raise a PlainError."""
    name = check_name(name)
    for person in list_people(connection, func.lower(people.c.name) == func.lower(name)):
        return person
    raise PlainError(f"Nobody is named {name}; `sayso user list` shows the names and `sayso user add` adds one.")


def change_person(connection: Connection, person: StoredPerson, details: PersonDetails) -> bool:
    """Give the person the role and time zone in `details`, and return whether that is a change."""
    values = {"role": details.role or person.role, "timezone": details.timezone or person.timezone}
    if values == {"role": person.role, "timezone": person.timezone}:
        return False
    return _change(connection, person.id, literal(True), values, "person.changed", role=values["role"])


def rename(connection: Connection, person_id: int, name: str, by: int | None = None) -> bool:
    """Give the person this name, and return whether that is a change. Raise a PlainError if somebody else has it.

    All that is theirs refers to them by id, so nothing else has to change.
    """
    name = check_name(name)
    try:
        with connection.begin_nested():  # The index decides, since two admins may give out one name at once.
            return _change(connection, person_id, people.c.name != name, {"name": name}, "person.renamed", by=by)
    except exc.IntegrityError:
        raise _name_is_taken(name) from None


def unlink(connection: Connection, person_id: int, by: int | None = None) -> bool:
    """Remove the person's Telegram link, and return whether there was one.

    That account could get sign-in links, so the person's browsers are signed out too.
    """
    _sign_out(connection, person_id)
    theirs = update(chats).where(chats.c.person_id == person_id, LINKED).values(address=None)
    if was_linked := bool(connection.execute(theirs).rowcount):
        write_audit(connection, "person.unlinked", person_id, by=by)
    return was_linked


def set_active(connection: Connection, person_id: int, active: bool, by: int | None = None) -> bool:
    """Enable or disable a person, and return whether that is a change.

    Disabling also ends the person's open links and browser sign-ins, and removes their agents.
    """
    if not active:
        _sign_out(connection, person_id)
    action = "person.enabled" if active else "person.disabled"
    changed = _change(connection, person_id, people.c.active != active, {"active": active}, action, by=by)
    if not active:  # After the change, which waits for any agent that is just being added.
        remove_agents(connection, agents.c.person_id == person_id, by=by)
    return changed


def remove_agents(connection: Connection, which: ColumnElement[bool], by: int | None = None) -> bool:
    """End these agents' tokens, and return whether there were any. A trigger closes all that they have open."""
    removing = update(agents).where(which, agents.c.removed_at.is_(None)).values(removed_at=func.now())
    removed = connection.execute(removing.returning(agents.c.id, agents.c.person_id)).all()
    for id, person_id in removed:
        write_audit(connection, "agent.removed", person_id, agent_id=id, by=by)
    return bool(removed)


def _add(
    connection: Connection, listed: Sequence[PersonDetails], default_timezone: str, by: int | None = None
) -> list[int]:
    rows = select(
        _unnest([details.name for details in listed]),
        _unnest([details.role or "operator" for details in listed]),
        _unnest([details.timezone or default_timezone for details in listed]),
    )
    adding = postgresql.insert(people).from_select(["name", "role", "timezone"], rows).on_conflict_do_nothing()
    ids = {row.name: row.id for row in connection.execute(adding.returning(people.c.name, people.c.id))}
    for details in listed:
        if details.name not in ids:
            raise _name_is_taken(details.name)
    _open_chats(connection, "web", [(id, id) for id in ids.values()])
    for role in ROLES:
        added = [ids[details.name] for details in listed if (details.role or "operator") == role]
        write_audits(connection, "person.added", added, role=role, by=by)
    _link(connection, [(ids[details.name], details) for details in listed])
    return list(ids.values())


def _name_is_taken(name: str) -> PlainError:
    return PlainError(f"Somebody is already named {name}; choose another name.")


def _link(connection: Connection, links: Sequence[tuple[int, PersonDetails]]) -> None:
    linked = link_accounts(connection, [(id, details.telegram_id) for id, details in links if details.telegram_id])
    for person_id, details in links:
        if details.telegram_id and person_id not in linked:
            raise PlainError(
                f"The Telegram id of {details.name} is also somebody else's; if that is the same person, use the name "
                "that `sayso user list` shows, and otherwise correct the id or `sayso user unlink` them."
            )


def link_accounts(connection: Connection, links: Sequence[tuple[int, int]]) -> set[int]:
    """Link each pair of a person's id and a Telegram id, and return the ids of the people who were linked.

    A pair is left out if either side already has a link.
    """
    linked = _open_chats(connection, "telegram_private", links)
    write_audits(connection, "person.linked", sorted(linked))
    return linked


def _open_chats(connection: Connection, channel: str, addresses: Sequence[tuple[int, int]]) -> set[int]:
    """Add a chat for each pair of a person's id and an address, and return the ids of those who got one."""
    rows = select(
        _unnest([person_id for person_id, _ in addresses], postgresql.BIGINT),
        literal(channel),
        _unnest([str(address) for _, address in addresses]),
    )
    opening = postgresql.insert(chats).from_select(["person_id", "channel", "address"], rows).on_conflict_do_nothing()
    return set(connection.scalars(opening.returning(chats.c.person_id)))


def _needs_link(person: StoredPerson, details: PersonDetails) -> bool:
    if details.telegram_id in (None, person.telegram_id):
        return False
    if person.telegram_id:
        raise PlainError(f"{person.name} is linked to another Telegram id; correct it, or `sayso user unlink` them.")
    return True


def _change(
    connection: Connection,
    person_id: int,
    where: ColumnElement[bool],
    values: dict[str, Any],
    action: str,
    **details: str | int | None,
) -> bool:
    """Update the person if `where` holds, audit that as `action`, and return whether it was done."""
    changing = update(people).where(people.c.id == person_id, where).values(values)
    if changed := bool(connection.execute(changing).rowcount):
        write_audit(connection, action, person_id, **details)
    return changed


def _sign_out(connection: Connection, person_id: int) -> None:
    """End the person's one-time codes, browser sign-ins and calendar feed."""
    for table in (codes, browsers, calendars):
        connection.execute(delete(table).where(table.c.person_id == person_id))


def _folded(connection: Connection, names: Sequence[str]) -> Sequence[str]:
    """Return the names in lower case, as Postgres makes it."""
    return connection.scalars(select(func.lower(_unnest(names)))).all()


def _unnest(values: Sequence[object], kind: Any = Text) -> ColumnElement[Any]:
    """Return a column with these values, which are sent as one parameter however many there are."""
    return func.unnest(literal(list(values), postgresql.ARRAY(kind)))
