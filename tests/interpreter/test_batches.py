"""Lists, several todos at once, and many saved todos in one message."""

from datetime import time

import pytest

from sayso import Todo
from sayso_runtime.interpreter import replies
from tests.interpreter.turns import FRIDAY, MONDAY, TODAY, TOMORROW, WITHOUT_LISTS, act, draft, preview

ADD = "lists.propose_add"
COMPLETE, CHANGE, DELETE = (f"agenda.propose_{verb}" for verb in ("complete", "change", "delete"))
LISTS = ["Shopping", "Work"]


def items(*descriptions, **values):
    return [{"description": each, **values} for each in descriptions]


SHOPPING = draft(of=ADD, items=items("Milk", "Eggs", "Bread"), list="Shopping")
ERRANDS = draft(of=ADD, items=items("Call the plumber", "Pay rent", date=TOMORROW))
PIANO = draft("date", description="Learn the piano")


@pytest.mark.parametrize(
    "text",
    [
        "Put milk, eggs and bread on the shopping list",
        "add milk, eggs, and bread to my shopping list please",
        "Could you add milk and eggs and bread to our Shopping list?",
        "add milk, eggs & bread to shopping",
        "we're out of milk, eggs and bread, add them to shopping",
        "we've run out of milk, eggs and bread",
        "Shopping list: milk, eggs, bread",
        "shopping: milk, eggs, bread",
        "to my shopping list add milk, eggs and bread",
        "I need milk, eggs and bread on the shopping list",
        "milk, eggs and bread need to go on the shopping list",
        "make a shopping list with milk, eggs and bread",
        "Shopping:\n- milk\n- eggs\n- bread",
        "Shopping list\nmilk\neggs\nbread",
        "Add to the shopping list:\n1. milk\n2. eggs\n3. bread",
    ],
)
def test_several_things_go_on_a_list(text):
    action, fields = act(text, lists=LISTS)
    assert (action, fields["items"], fields["list"].title()) == (ADD, items("Milk", "Eggs", "Bread"), "Shopping")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Call the plumber tomorrow and pay rent on Friday at 9",
            items("Call the plumber", date=TOMORROW) + items("Pay rent", date=FRIDAY, time="09:00"),
        ),
        (
            "remind me to call Al at 3pm, and gym on Friday",
            items("Call Al", date=str(TODAY), time="15:00") + items("Gym", date=FRIDAY),
        ),
        ("call mum, pay rent and book the vet tomorrow", items("Call mum", "Pay rent", "Book the vet", date=TOMORROW)),
        (
            "tomorrow: post the parcel, ring the vet at 11, pick up the keys",
            items("Post the parcel", date=TOMORROW)
            + items("Ring the vet", date=TOMORROW, time="11:00")
            + items("Pick up the keys", date=TOMORROW),
        ),
        (
            "pack, ring the vet at 11, buy stamps",
            items("Pack") + items("Ring the vet", date=str(TODAY), time="11:00") + items("Buy stamps"),
        ),
        (
            "vet Friday at 9 and haircut at 11",
            items("Vet", date=FRIDAY, time="09:00") + items("Haircut", date=FRIDAY, time="11:00"),
        ),
        (
            "buy a card tomorrow and post it, email Sam on Friday and buy stamps",
            items("Buy a card and post it", date=TOMORROW) + items("Email Sam", date=FRIDAY) + items("Buy stamps"),
        ),
        ("• passport\n• charger", items("Passport", "Charger")),
        ("passport\ncharger\nsun hat", items("Passport", "Charger", "Sun hat")),
        (
            "For Friday:\n- [ ] pack\n- [ ] print tickets on Monday",
            items("Pack", date=FRIDAY) + items("Print tickets", date=MONDAY),
        ),
        ("learn the piano, no date", items("Learn the piano", date=None)),
        ("Important: renew the visa on Friday", items("Renew the visa", date=FRIDAY, important=True)),
        (
            "call the vet tomorrow, note: ask about\nthe pills",
            items("Call the vet", date=TOMORROW, note="ask about\nthe pills"),
        ),
        ("rent on the 1st of every month", items("Rent", date=str(TODAY), repeat="FREQ=MONTHLY;BYMONTHDAY=1")),
    ],
)
def test_each_todo_has_its_own_values(text, expected):
    assert act(text) == (ADD, {"items": expected})


def test_a_list_comes_into_being_by_being_named_and_quotes_keep_an_item_whole():
    fields = {"items": items("Tea", "Fish and chips"), "list": "groceries"}
    assert act('add tea and "fish and chips" to groceries') == (ADD, fields)


@pytest.mark.parametrize(
    "words", ["write the guest list", "buy salt and pepper", "buy milk, eggs and bread", "wash and dry the car"]
)
def test_one_errand_stays_one_todo(words):
    assert act(f"{words} tomorrow") == ("todo.propose_create", {"description": words.capitalize(), "date": TOMORROW})


@pytest.mark.parametrize("joint", ["\n- ", ", "])
def test_too_many_items_are_all_passed_on_for_the_plugin_to_refuse(joint):
    things = [f"Thing{number}" for number in range(80)]
    assert act(f"Shopping list:{joint.lstrip(',')}{joint.join(things)}")[1]["items"] == items(*things)


def test_several_times_and_a_mark_stay_with_one_reminder():
    fields = {"description": "Take the pills", "date": TOMORROW, "time": "08:00", "later_times": ["20:30"]}
    text = "take the pills tomorrow at 8am and 8:30pm, it's important"
    assert act(text) == ("reminder.propose_create", fields | {"important": True})


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["Not the second", "leave out the eggs", "remove 2", "no eggs", "drop the 2nd one"], items("Milk", "Bread")),
        (["not the first or the last"], items("Eggs")),
        (["also add butter", "and butter", "butter too", "oh, add butter"], items("Milk", "Eggs", "Bread", "Butter")),
        (["change milk to oat milk", "rename the first to oat milk"], items("Oat milk", "Eggs", "Bread")),
        (["swap the eggs for ham", "ham instead of the eggs"], items("Milk", "Ham", "Bread")),
        (["also mac and cheese"], items("Milk", "Eggs", "Bread", "Mac and cheese")),
        (["the last one is important"], items("Milk", "Eggs") + items("Bread", important=True)),
    ],
)
def test_a_correction_gives_the_whole_new_list(texts, expected):
    for text in texts:
        assert act(text, drafts=[SHOPPING]) == (ADD, {"items": expected, "list": "Shopping", "revises": "d1"}), text


@pytest.mark.parametrize(
    ("texts", "days"),
    [
        (["both on Friday", "Friday", "make them both Friday", "no, all on Friday"], [FRIDAY, FRIDAY]),
        (
            [
                "the second on Friday",
                "move the rent to Friday",
                "move 2 to Friday",
                "make the last one Friday",
                "rent on Friday",
            ],
            [TOMORROW, FRIDAY],
        ),
        (["no date for the first"], [None, TOMORROW]),
    ],
)
def test_a_new_day_goes_to_the_items_that_are_meant(texts, days):
    for text in texts:
        assert [item["date"] for item in act(text, drafts=[ERRANDS])[1]["items"]] == days, text


def test_an_answer_goes_to_the_item_that_was_asked_about():
    asking = draft("items.2.date", of=ADD, items=items("Pack", date=TOMORROW) + items("Fly"))
    assert act("Friday", drafts=[asking])[1]["items"] == items("Pack", date=TOMORROW) + items("Fly", date=FRIDAY)


def test_a_new_list_gets_its_items_in_the_answer():
    assert act("start a packing list") == (ADD, {"list": "packing"})
    asking = draft("items", of=ADD, list="Packing")
    assert act("socks and a hat", drafts=[asking])[1]["items"] == items("Socks", "A hat")


def test_more_goes_on_the_list_that_was_just_added_to():
    earlier = ["put milk on the shopping list", preview("submitted")]
    milk = Todo("Milk", None, "UTC", list="Shopping")
    assert act("also butter", earlier=earlier, approved=[milk]) == (ADD, {"items": items("Butter"), "list": "Shopping"})


@pytest.mark.parametrize(
    ("text", "values"),
    [
        *[(text, {"date": None}) for text in ("no date", "No due date.", "someday", "it doesn't have a date")],
        ("it's important", {"important": True}),
        ("note: start with scales", {"note": "start with scales"}),
    ],
)
def test_a_todo_becomes_an_item_when_it_needs_more_than_a_date(text, values):
    assert act(text, drafts=[PIANO]) == (ADD, {"items": items("Learn the piano", **values), "revises": "d1"})


@pytest.mark.parametrize(
    ("action", "fields", "texts"),
    [
        (
            CHANGE,
            {"overdue": True, "date": MONDAY},
            ["Move everything overdue to Monday", "push my overdue todos to Monday"],
        ),
        (
            CHANGE,
            {"due": TOMORROW, "date": FRIDAY},
            ["move tomorrow's todos to Friday", "move everything from tomorrow to Friday"],
        ),
        (CHANGE, {"in_list": "Work", "date": FRIDAY}, ["move everything on the Work list to Friday"]),
        (CHANGE, {"todo": "4 and 5", "date": FRIDAY}, ["move 4 and 5 to Friday"]),
        (CHANGE, {"todo": "4", "list": "Work"}, ["move 4 to the Work list", "move 4 to work"]),
        (CHANGE, {"todo": "vet", "important": True}, ["mark the vet as important", "the vet is urgent"]),
        (CHANGE, {"todo": "vet", "note": "bring the card"}, ["add a note to the vet: bring the card"]),
        (CHANGE, {"todo": "vet", "date": None}, ["take the date off the vet"]),
        (
            COMPLETE,
            {"todo": "milk and the eggs"},
            ["Done with the milk and the eggs", "I bought the milk and the eggs"],
        ),
        (COMPLETE, {"todo": "4 5"}, ["done 4 5", "tick off 4 5"]),
        (COMPLETE, {"due": str(TODAY)}, ["I've done everything for today", "mark all of today's todos as done"]),
        (COMPLETE, {"in_list": "Shopping", "but": ["eggs"]}, ["got everything on the Shopping list except the eggs"]),
        (DELETE, {"due": TOMORROW}, ["Delete all my events for tomorrow", "clear tomorrow"]),
        (DELETE, {"overdue": True}, ["delete everything that's overdue"]),
        (DELETE, {"everything": True}, ["delete all my todos", "wipe my to-do list"]),
        (DELETE, {"todo": "milk", "in_list": "shopping"}, ["take the milk off my shopping list"]),
        (
            "lists.show",
            {"list": "shopping"},
            ["what's on my shopping list?", "shopping list", "show the shopping list"],
        ),
        ("agenda.list", {"text": "milk", "list": "shopping"}, ["Did I put milk on my shopping list?"]),
        (DELETE, {"everything": True, "done": True}, ["delete all the completed todos"]),
        (COMPLETE, {"todo": "milk, eggs"}, ["Done:\n- milk\n- eggs"]),
        ("agenda.list", {"undated": True}, ["show the todos without a date"]),
        ("lists.show", {}, ["what lists do I have?", "show me my lists"]),
        ("lists.propose_empty", {"list": "shopping"}, ["empty my shopping list", "clear the shopping list"]),
        ("lists.propose_delete", {"list": "packing"}, ["delete the packing list", "get rid of my packing list"]),
        ("lists.propose_rename", {"list": "shopping", "name": "Food"}, ["rename my shopping list to Food"]),
        ("reminder.propose_skip", {"todo": "gym", "date": TOMORROW}, ["skip tomorrow's gym", "skip the gym tomorrow"]),
        ("reminder.propose_skip", {"todo": "rent"}, ["skip the rent this month"]),
        (
            "reminder.propose_move_ring",
            {"todo": "gym", "date": TOMORROW, "to_time": "19:00"},
            ["move just tomorrow's gym to 7pm"],
        ),
    ],
)
def test_one_message_does_a_job_on_saved_todos(action, fields, texts):
    for text in texts:
        assert act(text, lists=LISTS) == (action, fields), text


def test_moving_one_day_of_a_repeat_leaves_the_others():
    saved, fields = (
        [Todo("Gym", TODAY, "UTC", time(7), "FREQ=DAILY")],
        {"todo": "gym", "date": TOMORROW, "to_time": "18:00"},
    )
    assert act("move tomorrow's gym to 6pm", saved=saved) == ("reminder.propose_move_ring", fields)


def test_a_skip_that_names_no_todo_means_the_only_repeat():
    saved = ["Buy milk", Todo("Gym", TODAY, "UTC", time(7), "FREQ=DAILY", number=4)]
    assert act("skip tomorrow's", saved=saved) == ("reminder.propose_skip", {"todo": "#4", "date": TOMORROW})


@pytest.mark.parametrize(("text", "change"), [("not the vet", {"but": ["vet"]}), ("and 9 too", {"also": ["9"]})])
def test_a_change_to_many_can_leave_out_and_take_in(text, change):
    moving = draft(of=CHANGE, todo="#4-6", date=MONDAY)
    assert act(text, drafts=[moving]) == (CHANGE, change | {"revises": "d1"})


def test_without_lists_a_todo_has_only_its_words_and_its_date():
    assert act("put milk on the shopping list", catalog=["todo"]) == ("todo.propose_create", {"description": "Milk"})
    assert act("no date", drafts=[PIANO], catalog=WITHOUT_LISTS) == ("todo.propose_create", {"revises": "d1"})


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["only the first", "just the milk", "drop the last two"], items("Milk")),
        (["just the first two", "only milk and eggs", "skip the bread"], items("Milk", "Eggs")),
        (["no bread, add rice", "remove the bread and add rice"], items("Milk", "Eggs", "Rice")),
    ],
)
def test_a_correction_keeps_some_items_or_puts_one_in_place_of_another(texts, expected):
    for text in texts:
        assert act(text, drafts=[SHOPPING]) == (ADD, {"items": expected, "list": "Shopping", "revises": "d1"}), text


def test_only_one_of_the_todos_to_complete_is_the_one_that_stays():
    both = draft(of=COMPLETE, todo="milk and eggs")
    assert act("just the milk", drafts=[both], saved=["Milk", "Eggs"]) == (COMPLETE, {"todo": "milk", "revises": "d1"})


@pytest.mark.parametrize(
    ("text", "action", "fields"),
    [
        ("rename Work to Office", "lists.propose_rename", {"list": "Work", "name": "Office"}),
        ("empty shopping", "lists.propose_empty", {"list": "Shopping"}),
        ("delete Work", "lists.propose_delete", {"list": "Work"}),
        ("what do I still need from the shop?", "lists.show", {"list": "Shopping"}),
        ("what's left to buy?", "lists.show", {"list": "Shopping"}),
        ("chuck tea and jam on the Shopping list", ADD, {"items": items("Tea", "Jam"), "list": "Shopping"}),
        ("throw out old files on my Work list", ADD, {"items": items("Throw out old files"), "list": "Work"}),
        ("note on the slides: use blue", CHANGE, {"todo": "slides", "note": "use blue"}),
        ("push all the late stuff to Friday", CHANGE, {"overdue": True, "date": FRIDAY}),
        ("someday I want to learn Italian", ADD, {"items": items("Learn Italian", date=None)}),
        ("no gym tomorrow", "reminder.propose_skip", {"todo": "gym", "date": TOMORROW}),
        ("cancel tomorrow's gym", "reminder.propose_skip", {"todo": "gym", "date": TOMORROW}),
        ("no school tomorrow", "todo.propose_create", {"description": "No school", "date": TOMORROW}),
    ],
)
def test_the_saved_todos_and_lists_tell_what_casual_words_mean(text, action, fields):
    saved = ["Slides", Todo("Gym", TODAY, "UTC", time=time(7), repeat="FREQ=DAILY")]
    assert act(text, saved=saved, lists=LISTS) == (action, fields)


@pytest.mark.parametrize("text", ["second", "the second", "third one"])
def test_a_place_alone_changes_no_item(text):
    shopping = draft(of=ADD, items=[{"description": each} for each in ("Milk", "Eggs", "Tea")], list="Shopping")
    assert act(text, drafts=[shopping]) == replies.WHAT_CHANGE.text


def test_an_errand_that_is_named_after_a_day_does_not_move_the_draft():
    call = draft(description="Call Jane", date=TOMORROW)
    assert act("watch Friday the 13th on Saturday", drafts=[call]) == replies.WHICH_MEANING.text


@pytest.mark.parametrize(("usual", "moved"), [(time(7), "06:30"), (time(19), "18:30")])
def test_one_ring_moves_to_the_hour_that_is_near_its_own(usual, moved):
    gym = Todo("Gym", TODAY, "UTC", usual, "FREQ=DAILY")
    assert act("move tomorrow's gym to 6:30", saved=[gym])[1]["to_time"] == moved


@pytest.mark.parametrize("ending", [" just this once", ", this time only"])
def test_words_for_once_are_no_part_of_the_new_time(ending):
    pills = Todo("Pills", TODAY, "UTC", time(20), "FREQ=DAILY")
    moved = {"todo": "pills", "to_time": "22:00"}
    assert act(f"Move the pills to 10pm{ending}", saved=[pills]) == ("reminder.propose_move_ring", moved)


@pytest.mark.parametrize(("named", "action"), [("3", CHANGE), ("#3", CHANGE), ("3 and 4", CHANGE), ("1984", ADD)])
def test_a_saved_todos_number_moves_it_to_the_list(named, action):
    saved = [Todo("Report", TODAY, "UTC", number=3), Todo("Slides", TODAY, "UTC", number=4)]
    assert act(f"Put {named} on the work list", saved=saved, lists=LISTS)[0] == action
