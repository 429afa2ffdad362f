"""What every request does, shown with the simplest kind: a new todo that is handed over."""

import datetime
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.kit.tripwire import trigger, tripwire
from tests.kit.waiting import until
from tests.kit.web import WebChat

ALL_TOLD = """
SELECT NOT EXISTS (
    SELECT FROM requests JOIN request_outcomes ON request_id = id
    WHERE sender_id = %s AND (told IS NULL OR due_at IS NOT NULL AND (state <> 'open' OR due_at <= now()))
)
"""
INGRESS_WAITS = """
SELECT 1 FROM pg_stat_activity
WHERE datname = current_database() AND application_name = 'sayso_ingress' AND wait_event_type = 'Lock'
"""
MAKE_ASK = """
SELECT make_ask(approval, %s)
FROM (SELECT %s AS person_id, permissions, payload::jsonb FROM proposals WHERE id = %s) AS approval
"""
REVOKE = "UPDATE people SET revoked = %s WHERE id = %s"
FILL_UP = """
INSERT INTO requests (id, kind, sender_id, receiver_ids, plugin, action, content, gist, told, due_at)
SELECT gen_random_uuid(), kind, sender_id, receiver_ids, plugin, action, content, gist, told, due_at
FROM requests, generate_series(1, 19) WHERE sender_id = %s
"""


@pytest.fixture
def pair(sayso):
    return sayso.person(), sayso.person(timezone="Asia/Tokyo")


def settle(sender, receiver):
    until(lambda: sender.sayso.sql(ALL_TOLD, sender.person_id)[0][0], explain=sender.sayso.explain)
    return sender.settle(), receiver.settle()


def make_due(sender):
    sender.sayso.sql("UPDATE requests SET due_at = now() WHERE sender_id = %s", sender.person_id)
    sender.sayso.sql("NOTIFY sayso_requests")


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


def test_a_typed_yes_is_pointed_to_the_buttons_while_the_request_is_the_latest_thing(pair):
    ann, ben = pair
    ben.add("call Jane")
    sent, _ = ask(ann, ben)
    assert "take it back with Withdraw" in sent.text
    calls = len(ben.model.requests)
    assert all("tap one of its buttons" in ben.say(words).text for words in ("yes", "Accept!"))
    assert (len(ben.model.requests), ann.rows("requests")[0].state) == (calls, "open")
    ben.propose("call Joe")
    assert "tap Approve under the preview" in ben.say("yes").text


def test_only_the_next_message_after_the_tap_is_a_reason(pair):
    ann, ben = pair
    ben.tap(ask(ann, ben)[1], "Decline")
    ben.tap(ben.last, "Give a reason")
    assert ben.say("/cancel").text == "No reason was sent."
    assert ben.propose("call Jane")
    assert ann.rows("requests")[0].reason is None


def test_an_accept_in_one_channel_closes_the_other_and_both_hear_of_it(sayso, pair):
    ann, ben = pair
    sent, copy = ask(ann, ben)
    assert ben.todos() == []
    web = WebChat(sayso, ben.person_id).sign_in()
    assert not any(each.button("Accept") for each in web.messages)  # It came once, in Telegram.
    web.tap(web.say("/inbox"), "Open 1")
    web.tap(web.wait_for("Todo for you"), "Accept")

    told, _ = settle(ann, ben)
    assert "Request accepted" in told.text
    assert "Request accepted" in ben.current(copy).text
    assert not ben.current(copy).buttons
    assert ben.tap(copy, "Accept") == "These buttons are no longer active."
    ann.tap(sent, "Withdraw")
    assert "already ended" in ann.last.text
    assert (ann.todos(), ben.todos()) == ([], [("upload the episode", "2031-05-20")])


def test_an_accept_that_waits_for_a_withdrawal_loses_to_it(sayso, pair):
    ann, ben = pair
    sent, copy = ask(ann, ben)
    with tripwire(sayso, "AFTER UPDATE OF state ON requests FOR EACH ROW") as wire:
        ann.press(sent, "Withdraw")
        wire.wait()
        accept = ThreadPoolExecutor(1).submit(ben.tap, copy, "Accept")
        until(lambda: sayso.sql(INGRESS_WAITS), explain=sayso.explain)
    assert "already ended" in accept.result()
    assert all("Request withdrawn" in each.text for each in settle(ann, ben))
    assert ben.todos() == []


def test_a_request_outlives_a_preview_and_then_expires(sayso, pair):
    ann, ben = pair
    _, copy = ask(ann, ben)
    assert ben.rows("proposals")[0].expires_at - ben.rows("proposals")[0].created_at > datetime.timedelta(days=6)
    sayso.sql("UPDATE requests SET expires_at = now() WHERE sender_id = %s", ann.person_id)
    assert "already ended" in ben.tap(copy, "Accept")

    make_due(ann)
    assert all("Request expired" in each.text for each in settle(ann, ben))
    assert ben.todos() == []


def test_a_stale_copy_is_drawn_afresh(sayso, pair):
    ann, ben = pair
    _, copy = ask(ann, ben)
    sayso.sql("UPDATE people SET timezone = 'America/Lima' WHERE id = %s", ben.person_id)
    ben.tap(copy, "Accept")
    assert ben.todos() == []
    assert "America/Lima" in ben.last.text
    assert not ben.current(copy).buttons
    ben.tap(ben.last, "Accept")
    assert len(ben.todos()) == 1


def test_each_ones_authority_is_checked_at_the_tap(sayso, pair):
    ann, ben = pair
    _, copy = ask(ann, ben)
    second = preview(ann, ben, "a second one")
    sayso.sql(REVOKE, ["todo:create:self"], ben.person_id)
    assert "no longer allowed" in ben.tap(copy, "Accept")
    ann.tap(second, "Approve")
    assert "Request closed" in settle(ann, ben)[0].text  # He can no longer be asked.

    sayso.sql(REVOKE, [], ben.person_id)
    sayso.sql(REVOKE, ["todo:hand-over"], ann.person_id)
    assert "already ended" in ben.tap(copy, "Accept")
    assert all("Request closed" in each.text for each in settle(ann, ben))
    assert ben.todos() == []


def test_the_senders_authority_is_checked_again_before_the_effect(sayso, pair):
    ann, ben = pair
    _, copy = ask(ann, ben)
    with tripwire(sayso, "BEFORE INSERT ON attempts FOR EACH ROW") as wire:
        accept = ThreadPoolExecutor(1).submit(ben.tap, copy, "Accept")
        wire.wait()
        sayso.sql(REVOKE, ["todo:hand-over"], ann.person_id)
    assert accept.result() == "Accepted"
    told, result = settle(ann, ben)
    assert "Nothing was saved" in told.text
    assert "Nothing was saved" in result.text
    assert not result.buttons
    assert ben.todos() == []


def test_the_limit_holds_before_the_preview_and_when_the_request_opens(sayso, pair):
    ann, ben = pair
    sent, _ = ask(ann, ben)
    earlier = preview(ann, ben, "one more")
    sayso.sql(FILL_UP, ann.person_id)
    refusal = preview(ann, ben, "and another")
    assert "20 requests" in refusal.text
    ann.tap(earlier, "Approve")
    assert "20 requests" in ann.current(earlier).text

    ann.tap(sent, "Withdraw")
    ann.tap(refusal, "Try again")
    assert ann.last.button("Approve")


def test_a_request_that_cannot_be_told_holds_up_no_other(sayso, pair):
    ann, ben = pair
    sayso.expected_errors.append("request_not_told")
    cat = sayso.person()
    failing = f"IF NEW.chat_id = {cat.id} THEN RAISE 'no'; END IF"
    with trigger(sayso, "BEFORE INSERT ON request_copies FOR EACH ROW", failing):
        ben.tap(preview(ben, cat), "Approve")
        assert ask(ann, ben)[1].button("Accept")
        assert cat.messages == []
    make_due(ben)
    assert settle(ben, cat)[1].button("Accept")
    assert len(cat.messages) == 1


def test_postgres_opens_only_the_request_that_was_approved(sayso, pair):
    ann, ben = pair
    preview(ann, ben)
    proposal = ann.rows("proposals")[0]
    target = json.loads(proposal.payload)["target"]
    approved = {"kind": "hand_over", "receiver_id": ben.person_id, "target": target, "content": {}}
    for change, verdict in [
        ({"receiver_id": sayso.person().person_id}, "not_approved"),
        ({"content": {"description": "something else"}}, "not_approved"),
        ({"target": target | {"todo": None}}, "not_approved"),
        ({"kind": "share"}, "not_allowed"),
        ({"kind": "approval"}, "not_allowed"),
    ]:
        assert sayso.sql(MAKE_ASK, json.dumps(approved | change), ann.person_id, proposal.id) == [(verdict,)]
    assert ann.rows("requests") == []
