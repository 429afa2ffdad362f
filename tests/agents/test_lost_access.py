"""What becomes of an agent's open requests when its person loses a permission."""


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
