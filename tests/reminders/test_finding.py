"""Lists and searches: by any spelling, by the person's own day, and with todos at the calendar's ends."""

import datetime
import re
from dataclasses import replace
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import literal, select

from sayso import Refused, Todo
from sayso.search import soonest_first
from sayso.testing import Host
from sayso.writes import check_storable
from sayso_plugins import agenda
from sayso_shared.todos.store import StoredTodos, has_words
from tests.kit.web import WebChat
from tests.web.rows import add_reminder, add_todos

DAY = datetime.date(2031, 5, 20)
SPELLINGS = [
    ("Mum\u2019s", "mum's"),
    ("CAFÉ", "cafe"),
    ("Straße", "STRASSE"),
    ("İZMİR", "izmir"),
    ("Łódź", "lodz"),
    ("МОСКВА", "москва"),  # noqa: RUF001
    ("ΟΔΌΣ", "οδος"),
    ("1½", "11/2"),
    ("\u201c[a-z]^\\%\u201d", '"[A-Z]^\\%"'),
    ("é" * 500, "E" * 500),
]


def test_a_word_is_found_by_its_other_spelling_both_ways_and_by_no_other_word(sayso):
    words = [(word, group) for group, pair in enumerate(SPELLINGS) for word in pair]
    host = Host(agenda.plugin, todos=[Todo(word, DAY, "UTC") for word, _ in words])
    with sayso.engine.connect() as connection:
        for word, group in words:
            found = connection.execute(select(*(has_words(literal(text).collate("C"), [word]) for text, _ in words)))
            assert list(found.one()) == [other == group for _, other in words], word
            if len(word) <= 100:
                assert [text for _, text in host.answer("list", text=word).lines[1:]] == list(SPELLINGS[group])


def test_chat_and_web_find_a_todo_by_plain_words(sayso, chat):
    add_todos(chat, "Mum\u2019s café", DAY)
    assert "Mum\u2019s café" in chat.say("/list mum's cafe").text
    assert "#1 Mum\u2019s café" in chat.say("/done CAFE").text
    web = WebChat(sayso, chat.person_id).sign_in()
    assert 'data-number="1"' in web.http.get("/todos", params={"words": "mum's cafe"}).json()["todos"]


@pytest.mark.parametrize(("home", "hour"), [("Pacific/Kiritimati", 0), ("Pacific/Pago_Pago", 23)])
def test_a_single_reminder_from_another_zone_is_listed_on_the_persons_own_day(sayso, home, hour):
    chat = sayso.person(timezone=home)
    local = datetime.datetime.now(ZoneInfo(home)).replace(hour=hour, minute=30)
    stored = local.astimezone(datetime.UTC)
    assert stored.date() != local.date()
    add_reminder(chat, "Call", stored.date(), f"{stored:%H:%M}")
    assert f"Today\n#1 {hour:02}:30: Call" in chat.say("/list today").text
    web = WebChat(sayso, chat.person_id).sign_in()
    for html in (web.page()["todos"], web.http.get("/todos", params={"group": "Today"}).json()["todos"]):
        assert re.findall(r'<section class="(\w+)"|data-due="(.*?)"', html) == [("today", ""), ("", str(local.date()))]


def test_every_page_is_in_order_although_some_todos_have_left_their_stored_date(sayso, chat):
    for n in range(4):
        add_todos(chat, "Plain", DAY + datetime.timedelta(n), 2)
        add_reminder(chat, f"Abroad {n}", DAY + datetime.timedelta(n), "23:30")
    add_reminder(chat, "Daily", "2020-01-01", "09:00", "FREQ=DAILY", rings_on=DAY + datetime.timedelta(2))
    with sayso.engine.connect() as connection:
        stored = StoredTodos(connection, chat.person_id)
        todos = sorted((stored.get(n) for n in range(1, 14)), key=lambda todo: soonest_first(todo, "Europe/Berlin"))
        assert [stored.search(skip=n, limit=3) for n in range(17)] == [(todos[n : n + 3], 13) for n in range(17)]
        assert [todo.number for todo in stored.search(start=DAY, end=DAY)[0]] == [1, 2]


def test_todos_at_the_ends_of_the_calendar_can_be_listed_and_done(sayso, chat):
    add_todos(chat, "First", "0001-01-01")
    add_todos(chat, "Last", "9999-12-31")
    assert "Overdue\n#1 Mon 1 Jan 1: First\nLater\n#2 Fri 31 Dec 9999: Last" in chat.say("/list").text
    assert 'data-due="9999-12-31"' in WebChat(sayso, chat.person_id).sign_in().page()["todos"]
    for number in (1, 2):
        chat.tap(chat.say(f"/done {number}"), "Approve")
        assert chat.last.text.startswith("Todo completed")


def test_a_plugin_can_keep_a_date_beyond_the_horizon_but_not_give_one():
    far = Todo("Far", datetime.date.max, "UTC")
    check_storable(replace(far, done=True), far)
    with pytest.raises(Refused, match="1900 to 2199"):
        check_storable(far)
