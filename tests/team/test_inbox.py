"""`/inbox`, the digest and the web page list the requests that are open."""

import uuid

from sayso_runtime.commands.inbox import EMPTY, PAGE
from tests.fakes.model_scripts import says
from tests.kit.waiting import until
from tests.kit.web import Shown, WebChat
from tests.requests.test_requests import settle

COPY_REQUEST = """
INSERT INTO requests (id, kind, sender_id, receiver_ids, plugin, action, content, gist, told, due_at)
SELECT gen_random_uuid(), kind, sender_id, receiver_ids, plugin, action, content, 'One more', 'open', NULL
FROM requests, generate_series(1, %s) WHERE sender_id = %s
"""
DIGEST_NOW = "UPDATE digests SET time = '00:00', day = current_date - 1, due_at = now() WHERE person_id = ANY (%s)"


def hand(sender, receiver, description):
    """Returns the receiver's copy."""
    sender.tap(sender.ask("team", "propose_hand_over", person=receiver.name, description=description), "Approve")
    return settle(sender, receiver)[1]


def test_the_inbox_opens_and_withdraws_and_leaves_a_draft_alone(sayso):
    ann, ben = sayso.person(), sayso.person()
    assert ben.say("/inbox").text == EMPTY
    first = hand(ann, ben, "Upload the episode")
    hand(ben, ann, "Book the studio")
    draft = ben.propose("water the ferns")

    inbox = ben.say("/inbox")
    title, waiting, received, sent, asked = inbox.text.splitlines()
    assert (title, waiting, sent) == ("Your inbox", "Waiting for you", "Sent by you")
    assert received.startswith(f"1. Hand-over: Upload the episode (from {ann.name}, until ")
    assert asked.startswith(f"2. Hand-over: Book the studio (to {ann.name}, until ")
    ben.say(f"what is new, {ben.name}?", says("Nothing."))
    assert "Upload the episode" not in ben.model.requests[-1].text

    ben.tap(inbox, "Open 1")
    again = ben.last
    assert (again.text, ben.current(first).button("Accept")) == (first.text, None)
    ben.tap(again, "Accept")
    ben.tap(inbox, "Withdraw 2")
    ben.tap(draft, "Approve")
    assert [description for description, _ in ben.todos()] == ["Upload the episode", "water the ferns"]
    settle(ann, ben)
    assert ann.say("/inbox").text == ben.say("/inbox").text == EMPTY


def test_the_digest_lists_what_waits_though_no_todo_is_due(sayso):
    ann, ben = sayso.person(), sayso.person()
    hand(ann, ben, "Upload the episode")
    sayso.sql(COPY_REQUEST, PAGE + 1, ann.person_id)
    sayso.sql(DIGEST_NOW, [ann.person_id, ben.person_id])
    until(lambda: ben.last.button("More"), explain=sayso.explain)
    digest = ben.last
    assert digest.text.startswith("Your inbox (1-10 of 12)\nWaiting for you\n1. Hand-over: Upload the episode")
    assert not any("Your inbox" in each.text for each in [*ann.messages, ann.settle()])

    ben.tap(digest, "More")
    assert ben.last.text.startswith("Your inbox (11-12 of 12)\nWaiting for you\n11. ")
    sayso.sql("UPDATE requests SET expires_at = now() WHERE gist = 'One more' AND sender_id = %s", ann.person_id)
    assert "One more" not in ben.say("/inbox 2").text
    ben.tap(digest, "Open 2")
    assert "ended" in ben.last.text


def test_the_web_page_follows_the_inbox_and_acts_only_for_its_people(sayso):
    ann, ben = sayso.person(), sayso.person()
    anns, bens, strangers = (WebChat(sayso, id).sign_in() for id in (ann.person_id, ben.person_id, None))

    def click(web, verb):
        web.http.post(f"/inbox/{request.id}/{verb}", data={"id": uuid.uuid4().hex}).raise_for_status()
        return web.settle()

    with bens.updates() as updates:
        inboxes = (update["inbox"] for update in updates if "inbox" in update)
        assert next(inboxes) == {"counts": "", "list": ""}
        hand(ann, ben, "Upload <b>the</b> episode")
        inbox = next(inboxes)
        assert Shown(inbox["counts"]).text == "1 waits for you"
        assert {"Upload <b>the</b> episode", ann.name, "Open"} <= {*Shown(inbox["list"]).lines}
        assert Shown(anns.page()["inbox"]["counts"]).text == "1 sent by you"
        assert strangers.page()["inbox"]["list"] == ""

        [request] = sayso.sql("SELECT id FROM requests WHERE sender_id = %s", ann.person_id)
        bens.settle()
        for web, verb in (strangers, "open"), (strangers, "withdraw"), (bens, "withdraw"), (anns, "open"):
            assert "ended" in click(web, verb).text
        assert click(bens, "open").button("Accept")
        click(anns, "withdraw")
        assert next(inboxes) == {"counts": "", "list": ""}
