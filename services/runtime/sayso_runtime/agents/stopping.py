"""Stops an agent at its person's tap."""

from sqlalchemy import select

from sayso_runtime.drafts.drafting import Drafting
from sayso_shared.chat.inputs import Tap
from sayso_shared.chat.messages import Message
from sayso_shared.db.database import Database
from sayso_shared.db.tables import agents
from sayso_shared.people.people import remove_agents

STOPPED = "Its token no longer works, and all that it was waiting for is closed. An admin can add it again."


def stop_agent(db: Database, drafting: Drafting, tap: Tap) -> None:
    """Remove the agent for good. A second tap, or a turn that is run again, says the same and changes nothing."""
    person_id = drafting.turn.person_id
    is_theirs = (agents.c.id == tap.value) & (agents.c.person_id == person_id)
    with db.begin() as connection:
        name = connection.execute(select(agents.c.name).where(is_theirs)).scalar_one()
        remove_agents(connection, is_theirs, by=person_id)
    drafting.outcome.replies.edit(tap.message_id, None)
    drafting.outcome.show(Message("Agent stopped", STOPPED, [("Agent", name)], kind="closed"))
