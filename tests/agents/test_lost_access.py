"""What becomes of what an agent has asked when it is removed, or its person loses a permission."""

from sayso_shared.db.tables import agents
from sayso_shared.people.people import remove_agents
from tests.kit.rules import hears


def test_a_request_that_its_person_may_no_longer_approve_ends_for_good(sayso, chat, agent_of):
    def revoke(*permissions):
        with sayso.engine.begin() as connection:  # Unlike `sayso.sql`, this runs the triggers.
            connection.exec_driver_sql("UPDATE people SET revoked = %s WHERE id = %s", ([*permissions], chat.person_id))

    agent = agent_of(chat, "todo")
    asked, preview = agent.show("no longer allowed")
    revoke("list:share")
    assert agent.read(asked)["state"] == "pending"
    revoke("todo:create:self")
    assert agent.read(asked)["state"] == "failed_safe"
    revoke()
    chat.tap(preview, "Approve")
    assert chat.todos() == []


def test_a_hand_over_that_has_been_sent_is_its_persons_and_outlasts_the_agent(sayso, chat, agent_of):
    ben, agent = sayso.person(), agent_of(chat, "team")
    asked = agent.ask("team.propose_hand_over", {"person": ben.name, "description": "post it", "date": "2031-05-20"})
    chat.tap(hears(chat, "post it", "Approve"), "Approve")
    assert agent.end(asked)["state"] == "succeeded"
    with sayso.engine.begin() as connection:
        remove_agents(connection, agents.c.id == agent.id)
    ben.tap(hears(ben, "post it", "Accept"), "Accept")
    assert len(ben.todos()) == 1
