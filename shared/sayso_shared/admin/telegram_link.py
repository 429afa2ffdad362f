"""How each ingress shows every other process the state of its link to Telegram.

The state is an advisory lock, as a worker's life is. So it needs no disk, and it cannot outlive its ingress.
"""

from typing import Literal, get_args

from sqlalchemy import Connection, text

from sayso_shared.admin.troubles import LinkCode
from sayso_shared.db.database import load_sql

LinkState = Literal["connected", LinkCode]

READ_LINK_STATES = load_sql(__file__, "read_link_states")
KEY = "abs(hashtext('sayso telegram link')), abs(hashtext(:state))"
HOLD = text(f"SELECT pg_advisory_lock_shared({KEY})")
RELEASE = text(f"SELECT pg_advisory_unlock_shared({KEY})")


def show_link_state(session: Connection, state: LinkState, previous: LinkState | None) -> None:
    """Show a state for as long as this session lasts, in place of the one that it showed before."""
    session.execute(HOLD, {"state": state})  # First, so that the ingress never seems to be gone.
    if previous:
        session.execute(RELEASE, {"state": previous})


def read_link_states(connection: Connection) -> list[LinkState]:
    """Return the states that the live ingresses show, each once."""
    return list(connection.scalars(READ_LINK_STATES, {"states": list(get_args(LinkState))}))
