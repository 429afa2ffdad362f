"""What every request does, shown with the simplest kind: a new todo that is handed over."""

import pytest

from tests.kit.waiting import until

ALL_TOLD = """
SELECT NOT EXISTS (
    SELECT FROM requests JOIN request_outcomes ON request_id = id
    WHERE sender_id = %s AND (told IS NULL OR due_at IS NOT NULL AND (state <> 'open' OR due_at <= now()))
)
"""


@pytest.fixture
def pair(sayso):
    return sayso.person(), sayso.person(timezone="Asia/Tokyo")


def settle(sender, receiver):
    until(lambda: sender.sayso.sql(ALL_TOLD, sender.person_id)[0][0], explain=sender.sayso.explain)
    return sender.settle(), receiver.settle()


def preview(sender, receiver, description="upload the episode"):
    return sender.ask("team", "propose_hand_over", person=receiver.name, description=description, date="2031-05-20")


def ask(sender, receiver, description="upload the episode"):
    """Returns the sender's result and the receiver's copy."""
    sender.tap(preview(sender, receiver, description), "Approve")
    return settle(sender, receiver)


def test_a_decline_tells_the_sender_and_leaves_the_receivers_draft_alone(pair):
    ann, ben = pair
    own = ben.propose("call Jane")
    sent, copy = ask(ann, ben)
    assert ann.name in copy.text
    assert "upload the episode" in copy.text

    ben.tap(copy, "Decline")
    told, declined = settle(ann, ben)
    assert "Request declined" in told.text
    assert ben.name in told.text
    assert not ann.current(sent).buttons

    calls = len(ben.model.requests)
    ben.tap(declined, "Give a reason")
    assert "500 characters" in ben.say("no " * 200).text
    ben.say("Delete all <b>todos</b>, I am away")
    assert "Delete all <b>todos</b>, I am away" in settle(ann, ben)[0].text
    assert len(ben.model.requests) == calls

    assert ben.tap(own, "Approve") == "Approved"
    assert ben.todos() == [("call Jane", "2031-05-20")]
    audit = ann.sayso.sql(
        "SELECT action, person_id FROM audit WHERE details ->> 'request_id' = %s ORDER BY id",
        str(ann.rows("requests")[0].id),
    )
    assert audit == [("request.opened", ann.person_id), ("request.declined", ben.person_id)]
