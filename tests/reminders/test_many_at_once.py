"""Several todos in one preview and one tap, and Undo, on the real stores."""

import pytest

ROWS = """
SELECT to_jsonb(tasks) - 'revision' - 'updated_at', day, rang_on, snoozed_until
FROM tasks LEFT JOIN alarms ON task_id = tasks.id WHERE assignee_id = %s ORDER BY number
"""


def rows(chat):
    return chat.sayso.sql(ROWS, chat.person_id)


def column(chat, name):
    return [task[name] for task, *_ in rows(chat)]


def approve(chat, preview):
    chat.tap(preview, "Approve")
    return chat.current(preview)


def add(chat, *items):
    approve(chat, chat.ask("lists", "propose_add", items=list(items)))


@pytest.fixture
def behind(chat):
    """Two plain todos, a snoozed reminder and a repeat, all overdue, and an item with no date."""
    add(
        chat,
        {"description": "Buy milk", "date": "2031-05-20"},
        {"description": "Buy eggs", "date": "2031-05-20", "list": "Shopping", "note": "Brown\nSix", "important": True},
        {"description": "Call Jane", "date": "2031-05-20", "time": "00:00"},
        {"description": "Bins", "date": "2031-05-20", "time": "09:00", "repeat": "FREQ=YEARLY;BYMONTH=5;BYMONTHDAY=20"},
        {"description": "Learn the piano"},
    )
    chat.sayso.sql("UPDATE tasks SET date = '2020-05-20' WHERE assignee_id = %s AND number < 5", chat.person_id)
    chat.sayso.sql(
        """UPDATE alarms SET rang_on = '2020-05-20', snoozed_until = now() + interval '1 hour',
            day = CASE WHEN repeat IS NOT NULL THEN day END
        FROM tasks WHERE tasks.id = task_id AND person_id = %s""",
        chat.person_id,
    )
    return chat


def test_everything_overdue_moves_with_one_tap_and_back_with_another(behind):
    before = rows(behind)
    result = approve(behind, behind.ask("agenda", "propose_change", overdue=True, date=behind.day()))
    assert column(behind, "date") == [*[behind.day()] * 3, "2020-05-20", None]
    assert "Overdue" not in behind.say("/list").text
    behind.tap(result, "Undo")
    assert rows(behind) == before


def test_several_are_done_by_command_and_an_unclear_name_is_asked_about(behind):
    calls = len(behind.model.requests)
    behind.tap(behind.say("/done piano, buy and 3"), "#2 Buy eggs")
    result = approve(behind, behind.last)
    assert column(behind, "status") == ["todo", "done", "done", "todo", "done"]
    assert "Learn the piano" in behind.say("/list done today").literals
    behind.tap(result, "Undo")
    approve(behind, behind.say("/done 1 2"))
    assert column(behind, "status") == ["done", "done", "todo", "todo", "todo"]
    assert len(behind.model.requests) == calls
    finished = rows(behind)
    behind.tap(approve(behind, behind.ask("agenda", "propose_reopen", todo="1-2")), "Undo")
    assert rows(behind) == finished


@pytest.mark.parametrize(
    ("action", "input"), [("propose_delete", {}), ("propose_change", {"unset": ["date", "note", "list"]})]
)
def test_undo_brings_all_back_but_no_reminder_to_somebody_who_may_set_none(sayso, behind, action, input):
    before = rows(behind)
    behind.tap(approve(behind, behind.ask("agenda", action, everything=True, **input)), "Undo")
    assert rows(behind) == before
    result = approve(behind, behind.ask("agenda", action, everything=True, **input))
    after = rows(behind)
    sayso.cli("user", "revoke", behind.name, "reminder:create:self")
    assert "no longer allowed" in behind.tap(result, "Undo") + behind.current(result).text
    assert rows(behind) == after != before


def test_two_hundred_are_approved_in_telegram_with_one_tap(chat):
    for _ in range(4):
        add(chat, *({"description": f"Errand {number} " + "🦊" * 99} for number in range(50)))
    shown = len(chat.messages)
    preview = chat.ask("agenda", "propose_change", everything=True, date="2031-05-23")
    text = "\n".join(message.text for message in chat.messages[shown:])
    assert all(f"#{number}: Errand" in text for number in range(1, 201))
    result = approve(chat, preview)
    assert set(column(chat, "date")) == {"2031-05-23"}
    chat.tap(result, "Undo")
    assert set(column(chat, "date")) == {None}
