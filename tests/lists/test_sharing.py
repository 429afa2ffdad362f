"""A shared list as its people meet it: asking, joining, working on it together and leaving."""

from tests.fakes.model_scripts import by_call, propose, says
from tests.kit.rules import hears, refer
from tests.kit.waiting import until
from tests.kit.web import WebChat


def approve(chat, plugin, action, **input):
    """Returns the preview."""
    preview = chat.ask(plugin, action, **input)
    chat.tap(preview, "Approve")
    return preview


def add(chat, *descriptions, list="Shopping"):
    return approve(chat, "lists", "propose_add", items=[{"description": each} for each in descriptions], list=list)


def offer(creator, receiver, name):
    """Returns the receiver's copy of the request."""
    approve(creator, "team", "propose_share", list="shopping", person=name)
    return until(lambda: next((each for each in receiver.messages if each.button("Accept")), None))


def accept(creator, receiver, request):
    receiver.tap(request, "Accept")
    until(lambda: "You now share this list" in creator.last.text)


def test_two_people_work_on_a_list_until_one_is_removed(sayso):
    ann, ben = sayso.person(), sayso.person()
    add(ann, "Saffron", "Eggs")
    add(ann, "Diary", list="Private")
    request = offer(ann, ben, ben.name)
    assert f"From: {ann.name}" in request.text
    assert request.text.count(ann.name) == 1
    assert "Saffron" not in request.text
    assert "no lists" in ben.ask("lists", "show").text
    accept(ann, ben, request)

    heard = len(ann.messages)
    assert f"Shopping (shared with {ann.name})" in add(ben, "Tea").text
    bens = ben.ask("lists", "show", list="shopping")
    assert f"#1: Saffron (added by {ann.name})" in bens.text
    assert len(ann.messages) == heard
    anns = ann.ask("lists", "show", list="shopping")
    ben.tap(bens, "Done #2")
    ann.tap(anns, "Done #2")
    assert "already done" in ann.last.text
    assert not ann.last.buttons

    moving = ann.ask("agenda", "propose_change", todo="Diary", list="shopping")
    assert f"Shared with: {ben.name}" in moving.text
    add(ann, "Rice")
    for plugin, action, input in [
        ("lists", "propose_empty", {"list": "shopping"}),
        ("team", "propose_share", {"list": "shopping", "person": ann.name}),
        ("team", "propose_remove", {"list": "shopping"}),
        ("agenda", "propose_delete", {"in_list": "shopping"}),
        ("agenda", "propose_change", {"todo": "Saffron", "list": "Mine"}),
    ]:
        assert ben.ask(plugin, action, **input).text.startswith("Only whoever")

    # The model repeats what it was told of the list, and is later told its own words again.
    ben.say("what is dear?", by_call(load=propose("agenda", "list"), invoke=says("Saffron is dear.")))
    own = approve(ann, "agenda", "propose_change", todo="Rice", note="Not with Saffron")
    assert f"Shared with: {ben.name}" in own.text
    assert f"Shared with: {ben.name}" in ann.ask("agenda", "propose_delete", todo="Rice").text
    noting = ben.ask("agenda", "propose_change", todo="Rice", add_to_note="Basmati")
    ann.tap(ann.ask("team", "members", list="shopping"), f"Remove {ben.name}")
    ann.tap(ann.last, "Approve")
    assert ben.settle().text.startswith("Sharing ended")
    ben.tap(noting, "Request changes")
    for shown in (bens, noting):
        ben.say(f"and now, {ben.name}?", propose("agenda", "list"), reply_to=shown)
    requests = sayso.model.requests_about(f"and now, {ben.name}?")
    assert ["Saffron" in request.text for request in requests] == [False] * 4
    ben.tap(bens, "Done #1")
    assert "Nothing was saved" in ben.last.text
    left = ann.ask("lists", "show", list="shopping").text
    assert "Saffron" in left
    assert f"Tea (added by {ben.name})" in left
    assert ann.ask("agenda", "propose_change", todo="Tea", list="Private").button("Approve")


def test_an_open_page_follows_a_shared_list_until_its_person_leaves(sayso, chat):
    web = WebChat(sayso, name=f"guest{chat.person_id}").sign_in()
    add(chat, "Saffron")
    own = propose("lists", "propose_add", items=[{"description": "Soap"}], list="Shopping")
    web.tap(web.say(f"soap, {web.person_id}", own), "Approve")
    accept(chat, web, offer(chat, web, f"guest{chat.person_id}"))
    with web.updates() as updates:
        assert next(updates)["controls"]["lists"][1]["members"] == [{"id": chat.person_id, "name": chat.name}]
        add(chat, "Eggs")
        assert f"Added by <bdi>{chat.name}" in next(
            each["todos"] for each in updates if "Eggs" in each.get("todos", "")
        )
        web.tap(web.say(f"leave it, {web.person_id}", propose("team", "propose_leave", list="shopping")), "Approve")
        assert "Eggs" not in next(each["todos"] for each in updates if "todos" in each)
    assert f"Member: guest{chat.person_id}" in chat.settle().text


def test_an_old_undo_shows_a_member_nothing_and_they_hear_that_a_list_is_deleted_or_back(sayso, chat):
    ben = sayso.person()
    add(chat, "Ben's cake", "Ben's card", "Ben's wrapping", list="Ben's party")
    tidied = [
        approve(chat, "lists", "propose_rename", list="Ben's party", name="Shopping"),
        approve(chat, "agenda", "propose_delete", todo="cake"),
        approve(chat, "agenda", "propose_change", todo="card", list="Private"),
        approve(chat, "agenda", "propose_change", todo="wrapping", description="Paper"),
    ]
    accept(chat, ben, offer(chat, ben, ben.name))
    for result in tidied:
        chat.tap(chat.current(result), "Undo")
    assert "Ben's" not in ben.ask("lists", "show", list="shopping").text

    approve(chat, "lists", "propose_delete", list="shopping")
    assert ben.settle().text.startswith("Shared list deleted")
    chat.tap(chat.last, "Undo")
    assert ben.settle().text.startswith("Shared list restored")
    assert "Paper" in ben.ask("lists", "show", list="shopping").text


def test_nothing_from_before_an_invitation_is_saved_for_its_receiver_to_see(sayso, chat, agent_of):
    ben, agent = sayso.person(), agent_of(chat, "lists")
    add(chat, "Ben's ring")
    old = [approve(chat, "lists", "propose_delete", list="shopping")]
    add(chat, "Ben's cake", "Eggs")
    old.append(approve(chat, "agenda", "propose_delete", todo="cake"))

    def ask(description, list):
        agent.ask("lists.propose_add", {"items": [{"description": description}], "list": list})
        return hears(chat, description, "Approve")

    card = ask("Ben's card", "Shopping")
    request = offer(chat, ben, ben.name)
    for result in old:
        chat.tap(chat.current(result), "Undo")
    chat.tap(card, "Approve")
    wrapping = ask("Ben's wrapping", "Presents")
    renaming = chat.ask("lists", "propose_rename", list="shopping", name="Presents")
    assert f"Shared with: {ben.name} once they accept" in renaming.text
    chat.tap(renaming, "Approve")
    chat.tap(wrapping, "Approve")
    accept(chat, ben, request)
    assert ben.ask("lists", "show", list="presents").text.splitlines()[2:] == [f"#1: Eggs (added by {chat.name})"]


def test_the_undo_of_a_repeats_done_leaves_a_later_one_by_another_member(sayso, chat):
    ben, rent = sayso.person(), {"description": "Rent", "date": "2031-05-20", "repeat": "FREQ=MONTHLY"}
    approve(chat, "lists", "propose_add", items=[rent], list="Shopping")
    accept(chat, ben, offer(chat, ben, ben.name))
    may, june = (each.current(approve(each, "agenda", "propose_complete", todo="rent")) for each in (chat, ben))
    chat.tap(may, "Undo")
    assert "2031-07-20" in chat.ask("lists", "show", list="shopping").text
    ben.tap(june, "Undo")
    assert "2031-06-20" in chat.ask("lists", "show", list="shopping").text


def test_a_request_ends_with_its_list(sayso, chat):
    ben = sayso.person()
    add(chat, "Saffron")
    request = offer(chat, ben, ben.name)
    assert f"Shopping (shared with {ben.name} once they accept)" in add(chat, "Eggs").text
    approve(chat, "lists", "propose_delete", list="shopping")
    until(lambda: not ben.current(request).buttons)
    assert sayso.sql("SELECT state FROM requests WHERE sender_id = %s", chat.person_id)[0].state == "void"


def test_the_only_active_person_can_leave_a_disabled_creators_list(sayso, chat):
    ben = sayso.person()
    add(chat, "Saffron")
    sayso.sql("SELECT join_list(id, %s) FROM lists WHERE person_id = %s", ben.person_id, chat.person_id)
    others = sayso.sql("UPDATE people SET active = false WHERE active AND id <> %s RETURNING id", ben.person_id)
    try:
        approve(ben, "team", "propose_leave", list="shopping")
    finally:
        sayso.sql("UPDATE people SET active = true WHERE id = ANY (%s)", [each.id for each in others])
    assert ben.last.text.startswith("List left")


def test_a_preview_that_is_shown_again_gives_a_new_member_nothing(sayso, chat, require, agent_of):
    ben, approver = sayso.person(), sayso.person()
    add(chat, "Ben's cake", "Eggs")
    deleted = approve(chat, "agenda", "propose_delete", todo="cake")
    agent_of(chat, "lists", "todo").ask(
        "lists.propose_add", {"items": [{"description": "Ben's card"}], "list": "Shopping"}
    )
    hears(chat, "Ben's card", "Approve")
    accept(chat, ben, offer(chat, ben, ben.name))
    chat.tap(chat.say("/inbox"), "Open")
    chat.tap(hears(chat, "Ben's card", "Approve"), "Approve")
    hears(chat, "That list has been joined")

    require("agenda", approver.name)
    chat.tap(chat.current(deleted), "Undo")
    refer(chat, hears(chat, "Ben's cake", "Approve"))
    approver.tap(hears(approver, "Ben's cake", "Approve"), "Approve")
    hears(approver, "Its list has been joined")
    assert "Ben's" not in ben.ask("lists", "show", list="shopping").text


def test_nobody_is_asked_for_an_item_or_a_list_that_is_no_longer_the_senders(sayso, chat):
    ben, cleo = sayso.person(), sayso.person()
    add(chat, "Saffron")
    accept(chat, ben, offer(chat, ben, ben.name))
    add(ben, "Tea", "Jam")
    approve(ben, "team", "propose_give", todo="tea", person=cleo.name)
    hears(cleo, "Tea", "Accept")
    giving = ben.ask("team", "propose_give", todo="jam", person=cleo.name)
    sharing = chat.ask("team", "propose_share", list="shopping", person=cleo.name)
    approve(chat, "team", "propose_remove", list="shopping", person=ben.name)
    hears(cleo, "Request closed")
    ben.tap(giving, "Approve")
    assert "That todo has changed" in ben.current(giving).text
    approve(chat, "lists", "propose_delete", list="shopping")
    chat.tap(sharing, "Approve")
    assert "That list has been deleted" in chat.current(sharing).text
    assert len(cleo.messages) == 1


def test_a_preview_names_whoever_is_to_be_invited_once_an_approver_agrees(sayso, chat, require):
    ben, approver = sayso.person(), sayso.person()
    add(chat, "Saffron")
    require("team.propose_share", approver.name)
    waiting = refer(chat, chat.ask("team", "propose_share", list="shopping", person=ben.name))
    assert f"shared with {ben.name} once they accept" in add(chat, "Cake").text
    chat.tap(waiting, "Withdraw")
    assert "shared" not in add(chat, "Candles").text

    require("team.propose_join", approver.name)
    refer(chat, chat.ask("team", "propose_share", list="shopping", person=ben.name))
    approver.tap(hears(approver, "Sharing", "Approve"), "Approve")
    assert ben.tap(hears(ben, "Shared list", "Accept"), "Accept") == "Sent for a second approval"
    hears(chat, "Accepted, and waiting")
    assert f"shared with {ben.name} once they accept" in add(chat, "Balloons").text


def test_stopping_the_sharing_lets_nobody_in_by_an_earlier_invitation(sayso, chat, require):
    ben, cleo, dan, approver = (sayso.person() for _ in range(4))
    add(chat, "Saffron")
    require("team.propose_join", approver.name)
    bens, cleos, dans = (offer(chat, each, each.name) for each in (ben, cleo, dan))
    stopping = chat.ask("team", "propose_remove", list="shopping")
    assert all(each.name in stopping.text for each in (ben, cleo, dan))
    ben.tap(bens, "Accept")
    approver.tap(hears(approver, ben.name, "Approve"), "Approve")
    hears(chat, "You now share this list")
    assert cleo.tap(cleos, "Accept") == "Sent for a second approval"
    seconding = hears(approver, cleo.name, "Approve")

    chat.tap(stopping, "Approve")
    hears(dan, "The list is no longer shared")
    dan.tap(dans, "Accept")
    approver.tap(seconding, "Approve")
    assert ["no lists" in each.ask("lists", "show").text for each in (ben, cleo, dan)] == [True] * 3
    assert "shared" not in add(chat, "Candles").text
