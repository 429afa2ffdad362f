"""The switches with which an admin stops part of Sayso at once. The statement that would do the work checks them."""

from sqlalchemy import Connection, delete, select
from sqlalchemy.dialects.postgresql import insert

from sayso_plugins import BUILT_IN
from sayso_shared.db.audit import write_audit
from sayso_shared.db.database import load_sql
from sayso_shared.db.tables import installed_plugins, pauses
from sayso_shared.errors import PlainError

RETRY_WAITING = load_sql(__file__, "retry_waiting")
SWITCHES = {
    "intake": "Messages and taps are refused, and Telegram keeps them: messages for a day, taps for 150 seconds.",
    "model": "People are told that their message waits, and it is answered on resuming. Commands and buttons work.",
    "execution": "Approved actions wait.",
    "delivery": "Outgoing messages wait.",
}
PLUGIN_SWITCH = "Its requests, approved actions and timers wait, and its hooks do not run."


def list_switches(connection: Connection) -> dict[str, bool]:
    """Return every switch's name, with whether it is paused."""
    paused = list(connection.scalars(select(pauses.c.name)))
    ids = [*(plugin.manifest.id for plugin in BUILT_IN), *connection.scalars(select(installed_plugins.c.id))]
    return {name: name in paused for name in (*SWITCHES, *(f"plugin:{id}" for id in ids), *paused)}


def set_paused(connection: Connection, name: str, paused: bool, by: int | None = None) -> bool:
    """Pause or resume a switch, and return whether that is a change.

    Work in flight finishes. `by` is the admin who does it, or None for the command line.
    """
    if name not in (known := list_switches(connection)):
        raise PlainError(f"There is no such switch; use one of {', '.join(known)}.")
    change = (
        insert(pauses).values(name=name).on_conflict_do_nothing()
        if paused
        else delete(pauses).where(pauses.c.name == name)
    )
    if not connection.execute(change.returning(pauses.c.name)).first():
        return False
    write_audit(connection, "paused" if paused else "resumed", switch=name, by=by)
    if not paused:
        connection.execute(RETRY_WAITING, {"switch": name})
    return True
