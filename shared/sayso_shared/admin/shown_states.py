"""How a process shows all others a state that only it knows: an ingress's link to Telegram, or a runtime's encoder.

The state is an advisory lock, as a worker's life is. So it needs no disk, and it cannot outlive its process.
"""

from typing import Literal, get_args

from sqlalchemy import Connection, text

from sayso_shared.admin.troubles import LinkCode
from sayso_shared.db.database import load_sql

LinkState = Literal["connected", LinkCode]
ShownState = Literal[LinkState, "no_encoder"]

READ_SHOWN_STATES = load_sql(__file__, "read_shown_states")
KEY = "abs(hashtext('sayso state')), abs(hashtext(:state))"
HOLD = text(f"SELECT pg_advisory_lock_shared({KEY})")
RELEASE = text(f"SELECT pg_advisory_unlock_shared({KEY})")


def show_state(session: Connection, state: ShownState | None) -> None:
    """Show this state, or none, until the session ends or shows another. Only a change costs a statement."""
    previous = session.info.get("shown_state")
    if state == previous:
        return
    if state:  # The new one comes first, so that an ingress never seems to be gone.
        session.execute(HOLD, {"state": state})
    if previous:
        session.execute(RELEASE, {"state": previous})
    session.info["shown_state"] = state


def read_link_states(connection: Connection) -> list[LinkState]:
    """Return the states that the live ingresses show, each once."""
    return list(connection.scalars(READ_SHOWN_STATES, {"states": list(get_args(LinkState))}))


def is_encoder_missing(connection: Connection) -> bool:
    """Return whether any live runtime has failed to load the sentence encoder."""
    return bool(connection.scalar(READ_SHOWN_STATES, {"states": ["no_encoder"]}))
