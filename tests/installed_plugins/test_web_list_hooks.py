"""What guards and transforms do to a click in the web list."""

import pytest

from tests.installed_plugins.test_hooks import hook
from tests.kit.web import WebChat
from tests.web.rows import add_todos
from tests.web.test_lists import add, click
from tests.web.test_todos import DAY, numbers

HIDES_THE_PIN = "import json; return json.loads(json.dumps(event.input).replace('1234', 'XXXX'))"


@pytest.fixture
def web(sayso):
    return WebChat(sayso).sign_in()


def test_a_guard_vetoes_a_click_and_sees_a_dated_quick_add_as_the_todo_that_it_is(web, install):
    add_todos(web, "Rent", DAY, count=2)
    install("keeper", hook("keeper", "guard", "if event.plugin != 'lists': raise Refused(f'No {event.plugin}.')"))
    add(web, "Tax", date=DAY)
    assert {"Nothing was saved", "Item 1: No todo.", "Tax"} <= set(web.messages[-1].lines)
    for verb, fields in {"complete": {}, "change": {"date": ""}}.items():
        click(web, verb, **fields)
        assert {"Nothing was saved", "No agenda."} <= set(web.messages[-1].lines)
    assert (web.todos(), numbers(web.page()["todos"])) == ([("Rent", DAY)] * 2, [1, 2])


def test_with_a_transform_what_was_typed_gets_a_preview_and_a_tick_needs_none(web, install):
    install("hider", hook("hider", "transform", HIDES_THE_PIN))
    assert (add(web, "Door 1234", list="Home").json()["verdict"], web.todos()) == ("asked", [])
    web.tap(web.messages[-1], "Approve")
    assert click(web, "change", description="Gate 1234").json()["verdict"] == "asked"
    assert web.todos() == [("Door XXXX", None)]
    web.tap(web.messages[-1], "Approve")
    assert web.todos() == [("Gate XXXX", None)]
    assert click(web, "complete").json()["verdict"] == "approved"
