"""Lists and batches, from the message to the stored todos."""

import pytest

from tests.fakes.model_scripts import propose
from tests.kit.waiting import until
from tests.kit.web import WebChat

DAY = "2031-05-23"
PLUMBER = {"description": "Call the plumber", "date": "2031-05-20"}
RENT = {"description": "Pay rent", "date": DAY, "time": "09:00"}


def items(*descriptions):
    return [{"description": each} for each in descriptions]


def stored(person, columns="description, lists.name"):
    statement = (
        f"SELECT {columns} FROM tasks LEFT JOIN lists ON lists.id = list_id WHERE assignee_id = %s ORDER BY number"
    )
    return [tuple(row) for row in person.sayso.sql(statement, person.person_id)]


def approve(chat, action, **input):
    """Returns the result."""
    chat.tap(chat.ask("lists", action, **input), "Approve")
    return chat.last


@pytest.mark.parametrize("channel", ["telegram", "web"])
def test_a_shopping_list_and_two_errands_take_one_message_and_one_tap_each(sayso, channel):
    person = sayso.person() if channel == "telegram" else WebChat(sayso).sign_in()
    shopping = propose("lists", "propose_add", items=items("Milk", "Eggs", "Bread"), list="shopping")
    preview = person.say(f"Put milk, eggs and bread on the shopping list {person.person_id}", shopping)
    assert "Shopping (new list)" in preview.text
    person.tap(preview, "Approve")
    errands = propose("lists", "propose_add", items=[PLUMBER, RENT])
    person.tap(person.say(f"Call the plumber, and pay rent at 9 {person.person_id}", errands), "Approve")
    assert stored(person, "description, lists.name, date::text, time::text") == [
        *((each, "Shopping", None, None) for each in ("Milk", "Eggs", "Bread")),
        ("Call the plumber", None, "2031-05-20", None),
        ("Pay rent", None, DAY, "09:00:00"),
    ]
    assert "#5" in person.settle().text


def test_a_canceled_preview_names_each_of_its_todos(chat):
    preview = chat.ask("lists", "propose_add", items=[PLUMBER, RENT])
    chat.tap(preview, "Cancel")
    assert chat.current(preview).text.endswith("\nCall the plumber, Pay rent")


def test_no_date_leads_to_a_preview_without_the_model(chat):
    question = chat.ask("todo", "propose_create", description="Learn the piano")
    calls = len(chat.rows("context_receipts"))
    chat.tap(question, "No date")
    assert chat.last.text == "Todo\nTask: Learn the piano\nWhen: No date"
    chat.tap(chat.last, "Approve")
    assert stored(chat, "description, date") == [("Learn the piano", None)]
    assert len(chat.rows("context_receipts")) == calls


def test_buttons_answer_questions_about_items_and_undo_takes_the_batch_back(chat):
    approve(chat, "propose_add", items=items("Milk"), list="Shopping")
    unclear = [{"description": "Eggs", "list": "groceries", "date": "?"}, {"description": "Tea", "list": "groceries"}]
    chat.tap(chat.ask("lists", "propose_add", items=unclear), "No date")
    assert chat.last.text.startswith("Items 1, 2: ")
    chat.tap(chat.last, "New list: Groceries")
    chat.tap(chat.last, "Approve")
    assert chat.last.text == "Added to your todos\n#2: Eggs\n#3: Tea\nList: Groceries"
    assert stored(chat) == [("Milk", "Shopping"), ("Eggs", "Groceries"), ("Tea", "Groceries")]
    chat.tap(chat.last, "Undo")
    assert stored(chat) == [("Milk", "Shopping")]
    assert "Groceries" not in chat.say("/lists").text


def test_undo_under_a_long_result_is_answered_where_it_was_tapped(chat):
    result = approve(chat, "propose_add", items=items(*(f"{n} {'x' * 300}" for n in range(20))))
    chat.tap(chat.say("/done 1"), "Approve")
    chat.tap(result, "Undo")
    assert chat.current(result).text.startswith("Nothing was saved")
    assert len(stored(chat)) == 20


def test_undo_of_a_change_removes_only_a_list_that_it_made_and_that_is_still_unused(chat):
    approve(chat, "propose_add", items=items("Milk", "Eggs"), list="Shopping")
    for name, is_used in [("Market", False), ("Party", True)]:
        preview = chat.ask("agenda", "propose_change", todo="1 2", list=name, important=True)
        assert "#1, #2" not in preview.text
        chat.tap(preview, "Approve")
        result = chat.last
        assert result.text.startswith("Todos changed\n#1: Milk")
        assert result.text.endswith("Important: Yes")
        if is_used:
            approve(chat, "propose_add", items=items("Cake"), list=name)
        chat.tap(result, "Undo")
    assert chat.say("/lists").text == "Your lists\n1 todo: Party\n2 todos: Shopping"
    assert chat.say("/done caviar and truffles").text.endswith("\ncaviar, truffles")


def test_a_list_is_shown_renamed_emptied_and_deleted_and_each_can_be_undone(chat):
    approve(chat, "propose_add", items=[*items("Milk"), RENT], list="Shopping")
    before = stored(chat, "tasks.id, number, time, lists.name")
    chat.tap(chat.say("/lists"), "Shopping")
    assert chat.last.text == f"Your list\nList: Shopping\n#2: Pay rent\nFriday {DAY} at 09:00\n#1: Milk"
    assert "No list has that name" in chat.say("/lists groceries").text
    for action, input, left, lists in [
        ("propose_rename", {"name": "Market"}, 2, "2 todos: Market"),
        ("propose_empty", {}, 0, "Empty: Shopping"),
        ("propose_delete", {}, 0, "You have no lists"),
    ]:
        result = approve(chat, action, list="shoping", **input)
        assert len(stored(chat)) == left
        assert lists in chat.say("/lists").text
        chat.tap(result, "Undo")
        assert stored(chat, "tasks.id, number, time, lists.name") == before


def test_a_forward_keeps_its_sender_through_a_question(chat):
    text = f"Could you bring a cake?\nhttps://cakes.example/{chat.name}"
    origin = {"type": "user", "sender_user": {"id": 7, "first_name": "Jane", "last_name": "Doe"}}
    chat.model.on(chat.name, propose("lists", "propose_add", items=[{"description": "Bring a cake", "date": "?"}]))
    chat.tap(chat.say(text, forward_origin=origin), "Tomorrow")
    chat.tap(chat.last, "Approve")
    assert stored(chat, "date::text, note") == [(chat.day(1), f"Forwarded from Jane Doe\n{text}")]


def test_a_false_filter_hides_no_important_todo(chat):
    approve(chat, "propose_add", items=[{"description": "Passport", "important": True}])
    assert "Passport" in chat.ask("agenda", "list", important=False, undated=False, done=False).text


def test_somebody_who_may_add_only_reminders_can_add_several(chat):
    chat.sayso.sql("UPDATE people SET revoked = '{todo:create:self}' WHERE id = %s", chat.person_id)
    approve(chat, "propose_add", items=[RENT, PLUMBER | {"time": "10:00"}])
    for other in (PLUMBER, *items("Milk")):
        refusal = chat.ask("lists", "propose_add", items=[RENT, other]).text
        assert refusal.startswith("Item 2: A todo is turned off here, or you are not allowed one.")
    assert len(stored(chat)) == 2


def test_somebody_who_may_not_add_reminders_gets_no_preview_of_a_new_time(chat):
    approve(chat, "propose_add", items=[PLUMBER])
    chat.sayso.sql("UPDATE people SET revoked = '{reminder:create:self}' WHERE id = %s", chat.person_id)
    assert chat.ask("agenda", "propose_change", todo="1", time="09:00").text.startswith("Reminders are not available")


def test_an_items_permission_is_checked_again_at_the_tap(chat):
    preview = chat.ask("lists", "propose_add", items=[PLUMBER, RENT])
    chat.sayso.sql("UPDATE people SET revoked = '{reminder:create:self}' WHERE id = %s", chat.person_id)
    chat.tap(preview, "Approve")
    assert (chat.rows("attempts"), stored(chat)) == ([], [])


def test_a_batch_is_shown_afresh_if_an_items_plugin_has_changed(chat):
    preview = chat.ask("lists", "propose_add", items=[PLUMBER, RENT])
    with chat.sayso.engine.begin() as connection:  # As if the reminder plugin had been another build then.
        connection.exec_driver_sql("SET LOCAL session_replication_role = replica")
        connection.exec_driver_sql(
            f"""UPDATE proposals SET single_contracts = '{{"x": "x"}}' WHERE chat_id = {chat.id}"""
        )
    chat.tap(preview, "Approve")
    assert (chat.rows("attempts"), bool(chat.last.button("Approve"))) == ([], True)


def test_a_batch_waits_while_an_items_plugin_is_paused(sayso, chat):
    preview, other = chat.ask("lists", "propose_add", items=[PLUMBER, RENT]), sayso.person()
    sayso.sql("INSERT INTO pauses (name) VALUES ('plugin:reminder')")
    try:
        chat.press(preview, "Approve")
        until(lambda: chat.rows("attempts"))
        assert other.ask("lists", "propose_add", items=[PLUMBER, RENT]).text.startswith("Item 2: An admin has paused")
        approve(other, "propose_add", items=[PLUMBER])
        assert (len(stored(other)), stored(chat)) == (1, [])
    finally:
        sayso.sql("DELETE FROM pauses WHERE name = 'plugin:reminder'")
    chat.settle()
    assert len(stored(chat)) == 2
