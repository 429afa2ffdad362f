"""One person hands a todo over to another, who accepts it, and the sender hears when it is done."""

import json

from sayso_shared.people.people import set_active
from tests.kit.waiting import until
from tests.kit.web import WebChat
from tests.requests.test_requests import ALL_TOLD

DAY = "2031-05-23"
TAKE = """
SELECT (take_task(approval, %s)).verdict
FROM (SELECT %s AS person_id, id AS proposal_id, payload::jsonb FROM proposals WHERE id = %s) AS approval
"""


def hears(chat, *words):
    """Returns the latest message that has all these words, once there is one."""

    def find():
        return next((each for each in reversed(chat.messages) if all(word in each.text for word in words)), None)

    return until(find, explain=chat.sayso.explain)


def ask(chat, plugin, action, **input):
    """Returns the answer, which no news of an earlier request can follow."""
    until(lambda: chat.sayso.sql(ALL_TOLD, chat.person_id)[0][0], explain=chat.sayso.explain)
    chat.settle()
    return chat.ask(plugin, action, **input)


def hand(sender, name, action="propose_hand_over", **input):
    preview = ask(sender, "team", action, person=name, **input)
    sender.tap(preview, "Approve")
    return preview


def do(chat, action, **input):
    preview = ask(chat, "agenda", action, **input)
    chat.tap(preview, "Approve")
    return chat.current(preview)


def task_of(chat):
    [task] = chat.sayso.sql("SELECT * FROM tasks WHERE assignee_id = %s", chat.person_id)
    return task


def test_only_accept_makes_the_todo_and_its_sender_follows_it_to_the_end(sayso):
    ann, ben = sayso.person(), sayso.person(timezone="Asia/Tokyo")
    preview = hand(ann, ben.name.upper(), description="Upload the episode", date=DAY)
    assert f"Assignee: {ben.name}" in preview.text
    offer = hears(ben, "Upload the episode", ann.name, f"Friday {DAY} (Asia/Tokyo")
    assert ann.todos() == ben.todos() == []
    assert f"Asked: {ben.name}: Upload the episode" in ask(ann, "team", "waiting").text

    ben.tap(offer, "Accept")
    ben.tap(offer, "Accept")
    task = task_of(ben)
    assert (task.created_by, task.timezone, str(task.date), ann.todos()) == (ann.person_id, "Asia/Tokyo", DAY, [])
    assert "#1 Upload the episode" in ben.current(offer).text

    do(ben, "propose_change", todo="1", description="A private grumble")
    assert f"Accepted: {ben.name}: Upload the episode" in ask(ann, "team", "waiting").text
    result = do(ben, "propose_complete", todo="1")
    hears(ann, "handed over is done", "Upload the episode", ben.name)
    assert "not waiting" in ask(ann, "team", "waiting").text
    ben.tap(result, "Undo")
    hears(ann, "open again")
    result = do(ben, "propose_delete", todo="1")
    hears(ann, "was deleted")
    ben.tap(result, "Undo")
    until(lambda: "open again" in ann.last.text, explain=sayso.explain)
    with sayso.engine.begin() as connection:
        set_active(connection, ben.person_id, False)
    hears(ann, "left undone", "no longer here", "Upload the episode")
    assert "not waiting" in ask(ann, "team", "waiting").text
    with sayso.engine.begin() as connection:
        set_active(connection, ben.person_id, True)
    until(lambda: "open again" in ann.last.text, explain=sayso.explain)
    assert f"Accepted: {ben.name}: Upload the episode" in ask(ann, "team", "waiting").text
    assert not any("grumble" in each.text for each in ann.messages)


def test_a_saved_reminder_moves_once_with_its_moment_and_without_its_list(sayso):
    ann, cleo, ben = sayso.person(), sayso.person(), WebChat(sayso, timezone="Asia/Tokyo").sign_in()
    item = {"description": "Call the studio", "date": DAY, "time": "20:00", "note": "Ask for Jo"}
    ann.tap(ann.ask("lists", "propose_add", items=[item], list="Secrets"), "Approve")
    before = task_of(ann)
    hand(ann, cleo.name, "propose_give", todo="studio")
    other = hears(cleo, "Call the studio")
    hand(ann, sayso.sql("SELECT name FROM people WHERE id = %s", ben.person_id)[0].name, "propose_give", todo="1")
    offer = hears(ben, "Call the studio", "2031-05-24 at 03:00", "Ask for Jo")
    assert task_of(ann) == before

    ben.tap(offer, "Accept")
    cleo.tap(other, "Accept")
    task = task_of(ben)
    assert (task.id, task.created_by, task.list_id, task.note) == (before.id, ann.person_id, None, "Ask for Jo")
    assert ann.todos() == cleo.todos() == []
    [alarm] = sayso.sql("SELECT * FROM alarms WHERE task_id = %s", task.id)
    assert (alarm.person_id, str(alarm.day), str(task.time)) == (ben.person_id, "2031-05-24", "03:00:00")
    assert not any("Secrets" in each.text for each in ben.messages)


def test_a_change_ends_the_offer_and_a_new_repeat_follows_the_receivers_clock(sayso):
    ann, ben = sayso.person(), sayso.person(timezone="America/New_York")
    ann.add("book the room")
    hand(ann, ben.name, "propose_give", todo="1")
    offer = hears(ben, "ook the room")
    do(ann, "propose_change", todo="1", date=DAY)
    until(lambda: not ben.current(offer).buttons, explain=sayso.explain)
    ben.tap(offer, "Accept")
    assert (len(ann.todos()), ben.todos()) == (1, [])

    preview = hand(ann, ben.name, description="Post it", date=DAY, time="09:00", repeat="FREQ=WEEKLY;BYDAY=MO")
    assert "Your time: Monday 2031-05-26 at 15:00" in preview.text
    ben.tap(hears(ben, "Post it", "every Monday"), "Accept")
    task = task_of(ben)
    assert (str(task.date), str(task.time), task.timezone) == ("2031-05-26", "09:00:00", "America/New_York")

    sayso.sql("UPDATE people SET revoked = '{todo:create:self}' WHERE id = %s", ben.person_id)
    assert "may not add todos" in ask(ann, "team", "propose_give", person=ben.name, todo="1").text
    assert "may not add todos" in ask(ann, "team", "propose_hand_over", person=ben.name, description="Mop").text
    sayso.sql("UPDATE people SET revoked = '{todo:update:self}' WHERE id = %s", ann.person_id)
    assert "not allowed" in ask(ann, "team", "propose_give", person=ben.name, todo="1").text


def test_a_repeat_that_is_ticked_on_its_way_does_not_arrive_as_still_due(sayso, require):
    ann, ben, approver = sayso.person(), sayso.person(), sayso.person()
    rent = {"description": "Pay the rent", "date": DAY, "repeat": "FREQ=MONTHLY"}
    ann.tap(ann.ask("lists", "propose_add", items=[rent]), "Approve")

    def tick():
        ann.tap(ask(ann, "agenda", "list"), "Done")

    giving = ask(ann, "team", "propose_give", todo="#1", person=ben.name)
    tick()
    ann.tap(giving, "Approve")
    assert "That todo has changed" in ann.current(giving).text

    hand(ann, ben.name, "propose_give", todo="#1")
    hears(ben, "2031-06-23")
    tick()
    hears(ben, "Request closed")

    require("reminder.propose_create", approver.name)
    hand(ann, ben.name, "propose_give", todo="#1")
    ben.tap(hears(ben, "2031-07-23"), "Accept")
    hears(ann, "Accepted, and waiting")
    ann.tap(ann.say("/list"), "Done")
    approver.tap(hears(approver, "2031-07-23"), "Approve")
    hears(approver, "Request not carried out")
    assert ben.todos() == []


def test_postgres_takes_only_the_todo_that_was_offered_and_accepted(sayso):
    ann, ben = sayso.person(), sayso.person()
    hand(ann, ben.name, description="Mix it", date=DAY)
    offer = hears(ben, "Mix it")
    copy = next(each for each in ben.rows("proposals") if each.request_id)
    todo = json.loads(copy.payload)["target"]["todo"]
    del todo["id"]

    def take(**changes):
        return sayso.sql(TAKE, json.dumps(todo | changes), ben.person_id, copy.id)[0][0]

    assert take() == "not_approved"
    ben.tap(offer, "Accept")
    for change in ({"description": "Other"}, {"date": "2031-05-24"}, {"time": "09:00"}, {"list": "New"}):
        assert take(**change) == "not_approved"
    assert ben.todos() == [("Mix it", DAY)]
