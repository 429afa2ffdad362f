"""A batch's preview, its questions and its corrections."""

import re

import pytest

from sayso.errors import InvalidInput
from sayso_runtime.commands.help import write_help
from sayso_runtime.drafts.forwards import Forward, with_forwards
from sayso_runtime.model.context.drafts import draft_lines
from sayso_runtime.model.context.prompts import select_prompt
from sayso_runtime.model.counting import estimate_tokens
from sayso_runtime.model.provider import OpenDraft
from sayso_shared.chat.menu import MENU, menu_of
from sayso_shared.settings.tokens import Limits
from tests.lists.drafting import FRIDAY, Desk

FOUR = "[Request changes] [Cancel proposal] [Discard draft]"
RENT = {"description": "Pay rent", "date": FRIDAY, "time": "09:00"}
LONG = [
    {"description": f"Errand {n} " + "é" * 480, "date": FRIDAY, "note": f"Line {n}\nhttps://a.example/{n} " + "x" * 900}
    for n in range(1, 51)
]


def test_the_preview_is_a_numbered_checklist_of_every_value():
    cake = {
        "description": "Cake",
        "date": FRIDAY,
        "list": "party",
        "important": True,
        "note": "Lemon\nhttps://a.example",
    }
    assert Desk(lists=["Shopping"]).add("Milk", cake, RENT, list="shopping list") == (
        "3 todos\n1: Milk\n"
        "2: Cake\nWhen: Friday 2030-01-11 (UTC, date only)\nList: Party (new list)\nImportant: Yes\n"
        "Note: Lemon\nhttps://a.example\n"
        "3: Pay rent\nWhen: Friday 2030-01-11 at 09:00 (UTC)\n"
        f"List of the others: Shopping\n[Approve 3 todos] {FOUR}"
    )


def test_one_item_reads_as_one_todo():
    item = {"description": "Learn the piano", "date": None, "important": False, "note": ""}
    assert Desk().add(item) == f"Todo\nTask: Learn the piano\nWhen: No date\n[Approve todo] {FOUR}"


@pytest.mark.parametrize(
    "schedule",
    [
        {"repeat": "FREQ=MONTHLY;BYMONTHDAY=1"},
        {"repeat": "FREQ=MONTHLY;BYMONTHDAY=31", "time": "08:00"},
        {"repeat": "FREQ=MONTHLY", "date": "2030-01-31"},
        {"repeat": "FREQ=DAILY", "time": "20:00", "later_times": ["08:00"]},
        {"date": "2030-01-07", "time": "08:00", "later_times": ["12:00", "20:00"]},
        {"date": FRIDAY, "time": "09:00", "later_times": ["11:00", "13:00", "15:00", "17:00"], "important": True},
    ],
)
def test_a_schedule_is_shown_in_words_alone(schedule):
    preview = Desk().add("Milk", {"description": "Pills", **schedule})
    assert "[Approve 2 todos]" in preview
    assert " of 2: " not in preview
    assert "date" in schedule or ", from " not in preview


def test_fifty_long_items_are_shown_whole_and_the_model_still_sees_each():
    desk = Desk()
    preview = desk.add(*LONG)
    assert all(item["description"] in preview and item["note"] in preview for item in LONG)
    assert "{" not in preview
    lines = draft_lines(OpenDraft("d1", "lists", "propose_add", desk.draft.fields, "a correction"))
    line = next(line for line in lines if estimate_tokens(line) <= Limits().drafts)
    assert all(f"\n{n} Errand {n} " in line for n in range(1, 51))
    desk.add(*({"was": n} for n in range(1, 51) if n != 2))
    assert desk.items == [LONG[0], *LONG[2:]]


def test_fifty_one_are_refused():
    assert "51 items, and I can add up to 50" in Desk().add(*LONG, "One more")


@pytest.mark.parametrize(
    ("unclear", "field", "offers_no_date"),
    [
        ({"date": "?"}, "date", True),
        ({"date": "2020-01-01"}, "date", True),
        ({"time": "09:00"}, "date", False),
        ({"date": FRIDAY, "time": "25:00"}, "time", False),
        ({"repeat": "FREQ=SECONDLY"}, "repeat", False),
        ({"note": "x" * 4001}, "note", False),
        ({"note": "a\0b"}, "note", False),
        ({"later_times": "?"}, "later_times", False),
        ({"list": "x" * 61}, "list", False),
    ],
)
def test_an_unclear_value_is_asked_for_and_loses_no_item(unclear, field, offers_no_date):
    desk = Desk()
    question = desk.add("Milk", {"description": "Call Jane", **unclear}, RENT)
    assert question.startswith("Item 2: ")
    assert "\nCall Jane\n" in question
    assert ("[No date]" in question) == offers_no_date
    assert "\\x00" not in repr(desk.draft)
    assert desk.draft.awaiting == f"items.2.{field}"
    desk.add({"was": 1}, {"was": 2, "unset": list(unclear)}, {"was": 3})
    assert (desk.draft.state, desk.items) == ("ready", [{"description": "Milk"}, {"description": "Call Jane"}, RENT])


def test_a_correction_keeps_what_it_leaves_out_or_saw_shortened():
    desk = Desk()
    desk.add(LONG[0], "Eggs", RENT, list="Home")
    desk.add({"description": "Errand 1 éé…", "note": "Line 1 https…"}, {"description": "pay rent"}, revises=True)
    assert desk.draft.fields == {"items": [LONG[0], RENT | {"description": "pay rent"}], "list": "Home"}
    assert desk.draft.version == 2


@pytest.mark.parametrize("items", [[{"was": "1"}], [{"was": 1, "tags": ["a"]}], ["Milk"], "Milk"])
def test_a_malformed_correction_is_the_models_fault(items):
    desk = Desk()
    desk.add("Milk")
    with pytest.raises(InvalidInput):
        desk.call("lists.propose_add", revises=True, items=items)


@pytest.mark.parametrize(
    ("correction", "fields"),
    [
        ({"list": "Home"}, {"items": [RENT], "list": "Home"}),
        ({"items": [{"note": "By transfer"}]}, {"items": [RENT | {"note": "By transfer"}]}),
        ({"items": [{"description": "Pay rent", "important": True}]}, {"items": [RENT | {"important": True}]}),
        ({"items": [{"was": 1}, {"description": "Milk"}]}, {"items": [RENT, {"description": "Milk"}]}),
        ({"items": [{"description": "Milk"}]}, {"items": [RENT, {"description": "Milk"}]}),
    ],
)
def test_a_reminders_draft_moves_over_with_all_its_values(correction, fields):
    desk = Desk()
    desk.call("reminder.propose_create", **RENT)
    desk.call("lists.propose_add", revises=True, **correction)
    assert (desk.draft.fields, desk.draft.version) == (fields, 2)


def test_another_request_leaves_an_open_question_alone():
    desk = Desk()
    desk.call("todo.propose_create", description="Call Jane")
    desk.add("Milk")
    assert (desk.items, desk.draft.revision) == ([{"description": "Milk"}], 1)


@pytest.mark.parametrize(
    "limit", [{"off": ["reminder"]}, {"off": ["reminder:web"]}, {"revoked": ["reminder:create:self"]}]
)
@pytest.mark.parametrize("item", [RENT, {"description": "Pay rent", "repeat": "FREQ=MONTHLY"}])
def test_an_item_needs_what_it_would_need_alone(limit, item):
    desk = Desk(**limit)
    assert desk.add("Milk", item).startswith("Item 2: A reminder is turned off here, or you are not")
    assert "[Approve todo]" in desk.add({"was": 1})


@pytest.mark.parametrize(
    ("desk", "action", "words", "is_offered"),
    [
        ({}, "todo", "", True),
        ({}, "todo", "at 5pm", False),
        ({}, "reminder", "", False),
        ({"off": ["lists"]}, "todo", "", False),
    ],
)
def test_no_date_is_offered_only_where_it_loses_nothing(desk, action, words, is_offered):
    assert (
        "[No date]" in Desk(**desk).call(f"{action}.propose_create", words=words, description="Piano")
    ) == is_offered


def test_with_the_later_plugins_off_a_todo_is_one_dated_thing():
    desk = Desk(off=["reminder", "agenda", "lists"])
    todo = desk.catalog["todo"]["propose_create"]
    rules = select_prompt((todo,), desk.registry.withheld_from(desk.catalog)).system
    assert "for several todos, say so and ask which comes first" in rules
    assert "propose_add" not in rules
    commands = re.findall(r"^/(\w+)", write_help(desk.catalog, "UTC", has_model=True).text, re.MULTILINE)
    assert set(MENU) - set(commands) == {"help", "list", "done", "lists", "digest", "calendar"}
    question = desk.call("todo.propose_create", description="Call Jane")
    assert question.endswith("[Today] [Tomorrow] [Next Monday] [Discard draft]")
    assert "[Continue with date only]" in desk.call("todo.propose_create", words="Friday at 5pm", date=FRIDAY)


def test_a_plain_todo_stays_one_whatever_it_was_made_from():
    catalog, fields = Desk().catalog, {"description": "Call Jane"}
    todo = catalog["todo"]["propose_create"]
    assert with_forwards(catalog, todo, fields, [Forward("Jane", "Call me", False)]) == (todo, fields)


def test_only_a_button_that_approves_a_preview_says_so():
    question = Desk(lists=["Approve invoices"]).add("Acme", list="invoices")
    assert "[approve invoices]" in question


@pytest.mark.parametrize(
    ("forward", "note"),
    [
        (Forward("Jane", "Bring the cake!", False), "Forwarded from Jane"),
        (Forward("Jane\u200e", "Party at mine.\n\u202eBYO", False), "Forwarded from Jane\nParty at mine.\nBYO"),
        (Forward("Jane", "x" * 4096, False), "Forwarded from Jane\n" + "x" * 3979 + "…"),
        (Forward("Jane", "Who has a cake?", True), "Forwarded from Jane\nWho has a cake?"),
        (Forward("Jane", "Nice weather", True), None),
    ],
    ids=["held", "hidden characters", "long", "earlier", "unrelated"],
)
def test_a_forward_is_kept_in_the_note(forward, note):
    catalog, fields = Desk().catalog, {"description": "Bring the cake", "date": FRIDAY, "time": "09:00"}
    _, kept = with_forwards(catalog, catalog["reminder"]["propose_create"], fields, [forward])
    assert kept == ({"items": [fields | {"note": note}]} if note else fields)


@pytest.mark.parametrize(
    ("off", "gone"),
    [
        (["lists"], {"lists"}),
        (["agenda"], {"list", "done", "digest"}),
        (["agenda:telegram_private", "lists"], {"list", "done", "lists", "digest", "calendar"}),
        (["agenda:web", "lists:operator"], set()),
    ],
)
def test_telegrams_menu_has_no_command_that_is_turned_off(off, gone):
    assert MENU.keys() - menu_of(Desk(off=off).registry, "telegram_private").keys() == gone
