"""A message becomes a preview, and a tap makes it a stored todo."""

import json

from tests.fakes.model_scripts import propose


def test_the_preview_shows_exactly_what_will_be_stored(chat):
    preview = chat.say("follow up with Jane", propose(description="Follow up with Jane", date="2031-05-20"))
    assert preview.text == (
        "Todo\nTask: Follow up with Jane\nDate: Tuesday 2031-05-20 (Europe/Berlin, date only)\n"
        "Assignee: You\nStatus: Todo"
    )
    assert list(preview.buttons) == ["Approve todo", "Request changes", "Cancel proposal", "Discard draft"]
    assert chat.todos() == []


def test_approving_stores_the_todo_and_turns_the_preview_into_the_result(chat):
    preview = chat.propose("call Jane")
    chat.tap(preview, "Approve")
    assert chat.todos() == [("call Jane", "2031-05-20")]
    [result] = chat.messages
    assert result.id == preview.id
    assert result.text == "Todo created\nTask: #1 call Jane\nDate: Tuesday 2031-05-20"
    assert result.buttons == {}


def test_a_task_carries_its_provenance_and_is_exported(sayso, chat):
    chat.tap(chat.propose("export me"), "Approve")
    [proposal], [attempt] = chat.rows("proposals"), chat.rows("attempts")
    tasks = map(json.loads, sayso.cli("task", "export", "--format", "jsonl").splitlines())
    [task] = [task for task in tasks if task["assignee_id"] == chat.person_id]
    assert task["id"] not in chat.last.text
    assert (task["description"], task["date"], task["status"]) == ("export me", "2031-05-20", "todo")
    assert (task["source"], task["created_by"]) == ("conversational-agent", chat.person_id)
    assert task["provenance"] == {
        "attempt_id": str(attempt.id),
        "proposal_id": str(proposal.id),
        "proposal_version": 1,
        "payload_hash": proposal.payload_hash,
    }


def test_a_journey_takes_two_model_calls_with_one_tool_each(chat):
    chat.tap(chat.propose("count the calls"), "Approve")
    assert [r.tool_name for r in chat.model.requests_about("count the calls")] == ["skill_load", "skill_invoke"]
    assert [receipt.status for receipt in chat.rows("load_receipts")] == ["consumed"]


def test_the_person_sees_typing_and_their_tap_is_answered(chat):
    preview = chat.propose()
    assert chat.telegram.calls_to("sendChatAction", chat.user_id)
    assert chat.tap(preview, "Approve") == "Approved"
