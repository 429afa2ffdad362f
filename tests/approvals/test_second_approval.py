"""Under a rule, only a second person's Approve of the same preview runs it."""

import uuid
from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import update

from sayso_shared.admin.pauses import set_paused
from sayso_shared.db.tables import people
from tests.fakes.model_scripts import in_steps, propose
from tests.kit.rules import hears, refer
from tests.kit.waiting import until
from tests.kit.web import Shown, WebChat


def attempts(chat):
    return [row.state for row in chat.sayso.sql("SELECT state FROM attempts WHERE person_id = %s", chat.person_id)]


def test_the_first_of_several_approvers_decides_and_never_the_proposer(sayso, require):
    ann, bob, cat = sayso.person("admin"), sayso.person("admin"), WebChat(sayso, name="Approving Cat").sign_in()
    before_the_rule = ann.propose("book the hall")
    require("todo", "admin", "Approving Cat")
    ann.tap(before_the_rule, "Approve")
    preview = hears(ann, "a second person has to approve", "Approve")
    assert "take it back with Withdraw" in refer(ann, preview).text
    bobs, cats = (hears(each, "book the hall", "Approve") for each in (bob, cat))
    assert f"Asked by: {ann.name}\n“You” here means: {ann.name}" in bobs.text
    assert set(preview.text.splitlines()[:-1]) <= {*bobs.text.splitlines(), ""}
    assert "waiting for a second approval" in ann.tap(preview, "Approve")
    assert (attempts(ann), [each for each in ann.messages if each.button("Approve")]) == ([], [])

    with ThreadPoolExecutor() as pool:
        toasts = list(pool.map(lambda pair: pair[0].tap(pair[1], "Approve"), [(bob, bobs), (cat, cats)]))
    assert toasts.count("Approved") == 1
    hears(ann, "Todo created")
    for each in (bob, cat):
        assert not hears(each, "Request approved").button("Approve")
    assert (ann.todos(), bob.todos(), cat.todos()) == ([("book the hall", "2031-05-20")], [], [])
    [given] = sayso.sql("SELECT details FROM audit WHERE action = 'approval.given' AND person_id = %s", ann.person_id)
    assert given.details["by"] == [bob, cat][toasts.index("Approved")].person_id

    refer(ann, ann.propose("hire a band"))
    assert "can be withdrawn in /inbox" in ann.say("/cancel").text
    bobs, cats = (hears(each, "hire a band", "Approve") for each in (bob, cat))
    cat.tap(cats, "Decline")
    bob.tap(bobs, "Approve")
    hears(ann, "Request declined")
    assert attempts(ann) == ["succeeded"]


def test_no_batch_button_or_page_gets_round_a_rule(sayso, require):
    ann, bob = WebChat(sayso).sign_in(), sayso.person()
    ann.tap(ann.propose("water the plants"), "Approve")
    require("todo.propose_create", bob.name)
    require("agenda.propose_delete", bob.name)

    items = [{"description": "eggs"}, {"description": "flour"}]
    waiting = refer(ann, ann.say("eggs and flour", propose("lists", "propose_add", items=items)))
    assert "2 todos: eggs, flour" in waiting.text
    bob.tap(hears(bob, "flour", "Approve"), "Approve")
    added = hears(ann, "flour", "Undo")
    assert ann.tap(added, "Undo") == "Sent for a second approval"
    undo = hears(bob, "flour", "Approve")
    assert len(ann.todos()) == 3
    bob.tap(undo, "Approve")
    until(lambda: len(ann.todos()) == 1)

    form = {"id": uuid.uuid4().hex, "description": "from the page"}
    assert [ann.http.post("/todos/add", data=form).json()["verdict"] for _ in "12"] == ["referred", "awaited"]
    copy = hears(bob, "from the page", "Approve")
    ann.tap(hears(ann, "from the page", "Withdraw"), "Withdraw")
    bob.tap(copy, "Approve")
    assert len(ann.todos()) == 1

    assert "nobody else can give it" in bob.tap(bob.propose("approve my own"), "Approve")
    assert attempts(bob) == []


def test_a_todo_that_is_handed_over_waits_for_its_second_approval_too(sayso, require):
    ann, bob, cat = sayso.person(), sayso.person(), sayso.person()
    require("todo", cat.name)
    asking = ann.ask("team", "propose_hand_over", person=bob.name, description="mix the tape", date="2031-05-20")
    ann.tap(asking, "Approve")
    offered = hears(bob, "mix the tape", "Accept")
    assert "a second person has to approve" in offered.text
    assert bob.tap(offered, "Accept") == "Sent for a second approval"
    copy = hears(cat, "mix the tape", "Approve")
    assert "Hand-over: mix the tape" in cat.say("/inbox").text
    hears(ann, "It now waits for a second approval")
    assert bob.todos() == []
    cat.tap(copy, "Approve")
    hears(ann, "It is on their list now")
    assert bob.todos() == [("mix the tape", "2031-05-20")]

    for words in ("cut the intro", "write the notes"):
        ann.ask("team", "propose_hand_over", person=bob.name, description=words)
        ann.tap(hears(ann, words, "Approve"), "Approve")
        bob.tap(hears(bob, words, "Accept"), "Accept")
    cat.tap(hears(cat, "cut the intro", "Approve"), "Decline")
    hears(ann, "got no second approval")
    with sayso.engine.begin() as connection:
        connection.execute(update(people).where(people.c.id == ann.person_id).values(active=False))
    hears(bob, "The person who asked is no longer allowed to")


def test_a_change_of_rule_or_authority_voids_both_approvals(sayso, require):
    ann, bob, cat = sayso.person(), sayso.person(), sayso.person()
    require("todo", bob.name)
    refer(ann, ann.propose("one"))
    copy = hears(bob, "one", "Approve")
    require("todo", cat.name)
    bob.tap(copy, "Approve")
    for each in (ann, bob):
        assert "changed the approval rules" in hears(each, "Request closed").text

    refer(ann, ann.propose("of another build"))
    copy = hears(bob, "of another build", "Approve")
    sayso.sql("UPDATE proposals SET contract_digest = 'older' WHERE chat_id = %s", bob.id)
    bob.tap(copy, "Approve")
    until(lambda: [row.state for row in ann.rows("requests")] == ["void", "void"])
    hears(ann, "A plugin, a setting or an approval rule has changed")
    assert attempts(ann) == []

    refer(ann, ann.propose("revoked before the effect"))
    copy, cats = (hears(each, "revoked before the effect", "Approve") for each in (bob, cat))
    sayso.sql("UPDATE people SET revoked = '{approval:give}' WHERE id = %s", cat.person_id)
    cat.tap(cats, "Decline")
    hears(cat, "no longer an approver")
    assert "revoked before the effect" not in cat.say("/inbox").text
    sayso.sql("UPDATE people SET revoked = '{}' WHERE id = %s", cat.person_id)
    with sayso.engine.begin() as connection:
        set_paused(connection, "execution", True)
    try:
        bob.tap(copy, "Approve")
        sayso.sql("UPDATE people SET revoked = '{approval:give}' WHERE id = %s", bob.person_id)
    finally:
        with sayso.engine.begin() as connection:
            set_paused(connection, "execution", False)
    hears(bob, "Request not carried out")

    refer(ann, ann.propose("no approver left"))
    with sayso.engine.begin() as connection:
        connection.execute(update(people).where(people.c.id == cat.person_id).values(revoked=["approval:give"]))
    assert (ann.rows("requests")[-1].state, attempts(ann), ann.todos()) == ("void", ["failed_safe"], [])
    hears(ann, "Nobody it was meant for can answer it")


def test_an_admin_manages_rules_by_command_and_in_the_console(sayso, require):
    admin, bob = WebChat(sayso).sign_in(), sayso.person()
    assert admin.http.get("/admin/approvals").status_code == 403
    sayso.sql("UPDATE people SET role = 'admin' WHERE id = %s", admin.person_id)

    def post(verb, **fields):
        form = {"id": uuid.uuid4().hex} | fields
        return Shown(admin.http.post(f"/admin/approvals/{verb}", data=form, follow_redirects=True).text).text

    said = sayso.cli("approval", "require", "todo", "--from", bob.name)
    assert all(words in said for words in ("every new todo", f"Only {bob.name} can", "sign in as anybody"))
    said = sayso.cli("approval", "require", "lists.propose_add", "--from", "admin")
    assert "shares no approver with the rule for todo," in said
    sayso.cli("approval", "remove", "lists.propose_add")
    assert "use one of todo, todo.propose_create" in post("require", target="todo.nothing", approver="admin")
    assert "Nobody is named" in post("require", target="todo", approver="No Such Person")
    assert "no approver" in post("remove", target="todo", approver=bob.name)
    assert "any admin" in post("require", target="todo", approver="admin")
    assert bob.name not in post("remove", target="todo", approver=bob.name)
    assert "todo needs a second approval from admin." in sayso.cli("approval", "list")
    assert admin.audited() == ["approval_rule.set"] * 2
    assert "removed" in sayso.cli("approval", "remove", "todo")
    assert "no rule" in post("remove", target="todo")


def test_an_edit_that_makes_a_reminder_or_brings_a_todo_back_is_under_the_rule_for_adding_one(sayso, require):
    ann, bob = sayso.person(), sayso.person()
    ann.add("feed the cat")
    drawn_before_the_rule = ann.ask("agenda", "propose_change", todo="#1", time="09:00")
    require("reminder.propose_create", bob.name)
    require("todo", bob.name)
    ann.tap(drawn_before_the_rule, "Approve")
    ann.tap(hears(ann, "Nothing was saved", "fresh preview"), "fresh preview")
    ann.tap(refer(ann, ann.last), "Withdraw")

    assert ann.tap(ann.ask("agenda", "propose_change", todo="#1", description="feed the dog"), "Approve") == "Approved"
    ann.tap(ann.ask("agenda", "propose_delete", todo="#1"), "Approve")
    assert (ann.tap(ann.last, "Undo"), ann.todos()) == ("Sent for a second approval", [])
    bob.tap(hears(bob, "feed the dog\nDue: Tuesday 2031-05-20\nAfter: No longer deleted", "Approve"), "Approve")
    hears(ann, "Deletion undone")
    assert ann.todos() == [("feed the dog", "2031-05-20")]


def test_an_approver_sees_what_an_undo_would_change(sayso, require):
    ann, bob = sayso.person(), sayso.person()
    ann.add("feed the cat")
    require("agenda", bob.name)
    refer(ann, ann.ask("agenda", "propose_change", todo="#1", description="feed the dog", note="Twice"))
    bob.tap(hears(bob, "feed the dog", "Approve"), "Approve")
    ann.tap(hears(ann, "Todo changed", "Undo"), "Undo")
    copy = hears(bob, "Task: #1 feed the dog\nNew task: feed the cat", "Approve")
    assert "Note: Twice\nNew note: none" in copy.text


def test_a_reminder_whose_time_comes_does_not_wait_for_its_approver_in_silence(sayso, require, agent_of):
    ann, bob = sayso.person(), sayso.person()
    require("reminder", bob.name)
    refer(ann, ann.ask("reminder", "propose_create", description="stir", date="2031-05-20", time="09:00"))
    sayso.sql("UPDATE proposals SET lapses_at = now() WHERE chat_id = %s", ann.id)
    assert hears(ann, "nobody has given it its second approval").literals == ["Reminder: stir"]
    bob.tap(
        bob.ask("team", "propose_hand_over", person=ann.name, description="pour", date=ann.day(2), time="09:00"),
        "Approve",
    )
    ann.tap(hears(ann, "pour", "Accept"), "Accept")
    sayso.sql("UPDATE proposals SET lapses_at = now() WHERE chat_id = %s AND lapses_at IS NOT NULL", ann.id)
    until(lambda: any("Not approved in time" in each.text and "pour" in each.text for each in ann.messages))

    agent_of(ann, "reminder").ask(
        "reminder.propose_create", {"description": "sip", "date": ann.day(2), "time": "09:00"}
    )
    ann.tap(hears(ann, "sip", "Approve"), "Approve")
    hears(ann, "Request: Reminder: sip\n", "Withdraw")
    agents, seconds = sayso.sql("SELECT expires_at FROM requests WHERE gist = 'Reminder: sip'")
    assert agents == seconds


def test_an_errand_goes_on_after_the_second_approval_and_offers_to_after_a_decline(sayso, require):
    ann, bob = sayso.person(), sayso.person()
    require("todo", bob.name)
    one, two, three = (propose(description=f"step {word}", date="2031-05-20") for word in ("one", "two", "three"))
    refer(ann, ann.say(f"three things for {ann.name}.", in_steps(one.but(more=True), two.but(more=True), three)))
    bob.tap(hears(bob, "step one", "Approve"), "Approve")
    refer(ann, hears(ann, "step two", "Approve"))
    bob.tap(hears(bob, "step two", "Approve"), "Decline")
    ann.tap(hears(ann, "not gone on", "Go on without it"), "Go on without it")
    hears(ann, "step three", "Approve")
    assert ann.todos() == [("step one", "2031-05-20")]


def test_an_approval_closes_once_its_todo_changes_and_can_be_asked_for_again(sayso, require):
    ann, bob = sayso.person(), sayso.person()
    ann.add("feed the cat")
    require("agenda", bob.name)
    listed = ann.say("/list")
    refer(ann, ann.ask("agenda", "propose_change", todo="#1", note="Twice"))
    refer(ann, ann.ask("agenda", "propose_change", todo="#1", description="feed the dog"))
    bob.tap(hears(bob, "feed the dog", "Approve"), "Approve")
    hears(bob, "A todo that it names has been changed")
    ann.tap(hears(ann, "A todo that it names has been changed", "fresh preview"), "fresh preview")
    assert all(words in ann.last.text for words in ("feed the dog", "Twice"))

    ann.tap(listed, "Done")
    assert [row.state for row in ann.rows("requests")] == ["void", "accepted", "void"]
    assert not any(each.button("Approve") for each in bob.messages)


def test_an_undo_outlives_changes_of_the_rules(sayso, require):
    ann, bob, cat = sayso.person(), sayso.person(), sayso.person()
    ann.add("feed the cat")
    ann.tap(deleted := ann.ask("agenda", "propose_delete", todo="#1"), "Approve")
    require("todo", bob.name)
    ann.tap(ann.current(deleted), "Undo")
    ann.tap(hears(ann, "Nothing was saved", "fresh preview"), "fresh preview")
    require("agenda", bob.name)
    ann.tap(hears(ann, "No longer deleted", "Approve"), "Approve")
    refer(ann, hears(ann, "a second person has to approve", "Approve"))
    require("agenda", cat.name)
    ann.tap(hears(ann, "changed the approval rules", "fresh preview"), "fresh preview")
    refer(ann, hears(ann, "No longer deleted", "Approve"))
    bob.tap(hears(bob, "No longer deleted", "Approve"), "Approve")
    hears(ann, "Deletion undone")
    assert ann.todos() == [("feed the cat", "2031-05-20")]


def test_a_done_that_is_approved_days_later_finishes_only_the_day_that_was_shown(sayso, require):
    ann, bob = sayso.person(), sayso.person()
    daily = {"description": "feed the cat", "date": ann.day(), "repeat": "FREQ=DAILY"}
    ann.tap(ann.ask("lists", "propose_add", items=[daily]), "Approve")
    require("agenda", bob.name)
    ann.tap(ann.say("/list"), "Done")
    copy = hears(bob, ann.day(1), "Approve")
    with sayso.engine.begin() as connection:
        set_paused(connection, "execution", True)
    try:
        bob.tap(copy, "Approve")
        sayso.sql("UPDATE attempts SET created_at = now() + '3 days' WHERE chat_id = %s AND state = 'queued'", ann.id)
    finally:
        with sayso.engine.begin() as connection:
            set_paused(connection, "execution", False)
    assert ann.day(1) in hears(ann, "Todo completed").text
