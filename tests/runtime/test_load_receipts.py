"""The second call counts only if its load receipt still says the same in every part."""

import pytest

from tests.fakes import Gate
from tests.fakes.model_scripts import by_call, fails, held, propose, says

TODO = propose(description="Call Jane", date="2031-05-20")
OTHER_DIGEST = "sha256:" + "0" * 64


def between_the_calls(chat, meddle):
    gate = Gate()
    chat.send(f"call Jane {chat.name}", by_call(load=TODO, invoke=held(gate, TODO)))
    gate.wait_for_call()
    meddle()
    gate.release()
    return chat.settle()


def test_a_receipt_binds_the_load_and_keeps_only_the_nonces_hash(chat):
    seen = []
    preview = between_the_calls(chat, lambda: seen.extend(chat.rows("load_receipts")))
    [active], [consumed] = seen, chat.rows("load_receipts")
    assert preview.button("Approve")
    assert (active.status, consumed.status) == ("active", "consumed")
    assert (active.plugin, active.revision) == ("todo", 1)
    assert (active.expires_at - active.created_at).total_seconds() == 300
    assert chat.model.requests_about(chat.name)[1].nonce not in str(active)


@pytest.mark.parametrize(
    "change",
    [
        "conversation_id = gen_random_uuid()",
        "revision = revision + 1",
        "plugin = 'other'",
        f"build_digest = '{OTHER_DIGEST}'",
        f"schema_digest = '{OTHER_DIGEST}'",
        f"nonce_hash = '{OTHER_DIGEST}'",
        "expires_at = now()",
        "status = 'consumed'",
        "status = 'invalidated'",
        "lease_generation = lease_generation - 1",
    ],
)
def test_a_receipt_that_differs_in_any_part_makes_no_proposal(sayso, chat, change):
    reply = between_the_calls(chat, lambda: sayso.sql(f"UPDATE load_receipts SET {change} WHERE chat_id = %s", chat.id))
    assert list(reply.buttons) == ["Try again"]
    assert (chat.rows("drafts"), chat.rows("proposals")) == ([], [])
    assert len(chat.model.requests_about(chat.name)) == 2


def test_authority_is_checked_again_before_the_plugin_sees_input(sayso, chat):
    revoke = "UPDATE people SET revoked = '{todo:create:self}' WHERE id = %s"
    assert "not allowed" in between_the_calls(chat, lambda: sayso.sql(revoke, chat.person_id)).text
    assert chat.rows("drafts") == []


def test_new_input_invalidates_the_receipt_and_one_turn_answers_both_messages(chat):
    correction = propose(description="Call Jane", date="2031-05-23")
    preview = between_the_calls(chat, lambda: chat.send("on the 23rd, rather", correction))
    assert [message.id for message in chat.messages] == [preview.id]
    assert "2031-05-23" in preview.text
    assert [receipt.status for receipt in chat.rows("load_receipts")] == ["invalidated", "consumed"]
    assert chat.model.requests_about(chat.name)[-1].last_user_text == f"call Jane {chat.name}\non the 23rd, rather"


def test_a_turn_that_goes_stale_in_its_first_call_makes_no_second(chat):
    gate = Gate()
    chat.send(f"first {chat.name}", held(gate, TODO))
    gate.wait_for_call()
    chat.send("never mind that", says("Okay."))
    gate.release()
    chat.settle()
    assert [request.tool_name for request in chat.model.requests_about(chat.name)] == ["skill_load", "skill_load"]
    assert len(chat.messages) == 1


@pytest.mark.parametrize("script", [says("A stale answer."), fails(500)], ids=["text", "failure"])
def test_a_stale_turns_answer_is_never_shown(chat, script):
    gate = Gate()
    chat.send(f"first {chat.name}", held(gate, script))
    gate.wait_for_call()
    chat.send("never mind that", says("Okay."))
    gate.release()
    assert (chat.settle().literals, len(chat.messages)) == (["Okay."], 1)


def test_each_call_stores_a_context_receipt_without_bodies(chat):
    chat.propose("canary errand")
    [turn] = chat.rows("context_receipts")
    assert [(call["provider"], call["model"], bool(call["plugin"])) for call in turn.calls] == [
        ("127.0.0.1", "glm-5.2", False),
        ("127.0.0.1", "glm-5.2", True),
    ]
    assert "canary" not in str(turn)
