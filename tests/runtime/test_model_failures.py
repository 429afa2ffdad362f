"""Whatever the model does wrong, the person gets one plain answer and loses nothing."""

import pytest

from sayso_runtime.model.quoting import ONLY_A_CLAIM, ONLY_CHAT
from sayso_runtime.turns.stops import FAILURES, WRONG_TOOL
from tests.fakes.model_scripts import THINKING, by_call, drips, fails, propose, reply, says, sequence, text, tool_use

TODO = propose(description="Call Jane", date="2031-05-20")


def coded(status, code):
    return fails(status, {"error": {"code": code, "message": "The provider's own words."}})


@pytest.mark.parametrize(
    ("script", "code"),
    [
        (coded(429, "rate_limit_exceeded"), "model_rate_limited"),
        (coded(429, "insufficient_quota"), "model_config_error"),
        (coded(401, "invalid_api_key"), "model_config_error"),
        (coded(400, "content_filter"), "model_policy_rejected"),
        (coded(200, 502), "model_unavailable"),
        (fails(500), "model_unavailable"),
        (fails(502, b"<html>Bad gateway</html>"), "model_unavailable"),
        (drips(), "model_timeout"),
        (lambda _: reply(text("cut"), stop_reason="max_tokens"), "model_invalid_output"),
        (says("x" * 2_000_000), "model_invalid_output"),
        (says("[Showed a preview of d1.]"), "model_invalid_output"),
        (says(" "), "model_invalid_output"),
        (propose(plugin="unknown"), "model_invalid_output"),
        (lambda _: reply(tool_use("skill_load", {"plugin": ["todo"]})), "model_invalid_output"),
    ],
)
def test_a_failed_first_call_is_the_only_call(chat, script, code):
    answer = chat.say(f"call Jane {chat.name}", script)
    assert (answer.text, list(answer.buttons)) == (FAILURES[code], ["Try again"])
    assert len(chat.messages) == len(chat.model.requests_about(chat.name)) == 1
    assert (chat.rows("drafts"), chat.rows("proposals")) == ([], [])


def test_reasoning_and_a_sentence_beside_the_call_reach_nobody(chat):
    def beside(request):
        return reply(THINKING | {"thinking": "canary"}, text("A canary."), TODO(request)["content"][-1])

    preview = chat.say(f"call Jane {chat.name}", beside)
    assert (chat.messages, bool(preview.button("Approve"))) == ([preview], True)
    assert "canary" not in f"{preview.text} {chat.rows('events')} {chat.model.requests_about(chat.name)}"


def test_numbers_in_what_the_model_proposes_are_taken_for_neither_dates_nor_times(chat):
    todos = ["Buy salt and pepper", "Call Dr. Smith", "Update the README", "Order 3/4 inch screws", "Read chapter 12"]
    for todo in todos:
        chat.add(todo)
    assert chat.todos() == [(todo, "2031-05-20") for todo in todos]


@pytest.mark.parametrize(
    "script",
    [
        by_call(load=TODO, invoke=lambda request: reply(TODO.invocation(request), TODO.invocation(request))),
        TODO.but(load_nonce="0123456789abcdef"),
        TODO.but(load_nonce="\0\ud800"),
        TODO.but(load_nonce=None),
        TODO.but(plugin="unknown"),
        TODO.but(action="propose_delete_all"),
        TODO.but(revises="d99"),
        TODO.but(approved=True),
        TODO.but(input=[{"description": "Call Jane", "date": "2031-05-20"}]),
        propose(description="Call Jane", date="2031-05-20", assignee="Bob"),
        propose(description=["Call Jane", "Call Bob"], date="2031-05-20"),
        propose(description="Call \ud800", date="2031-05-20"),
    ],
)
def test_an_invalid_second_call_makes_no_proposal_and_no_third_call(chat, script):
    answer = chat.say(f"call Jane {chat.name}", script)
    assert (answer.text, list(answer.buttons)) == (FAILURES["model_invalid_output"], ["Try again"])
    assert (chat.rows("drafts"), chat.rows("proposals")) == ([], [])
    assert len(chat.model.requests_about(chat.name)) == 2


def test_input_that_arrives_as_a_json_string_is_understood(chat):
    script = TODO.but(input='{"description": "Call Jane", "date": "2031-05-20"}')
    assert chat.say(f"call Jane {chat.name}", script).button("Approve")


def test_try_again_answers_the_kept_message_once(chat):
    failure = chat.say(f"call Jane {chat.name}", sequence(fails(500), TODO))
    chat.tap(failure, "Try again")
    assert "Task: Call Jane" in chat.last.text
    assert chat.current(failure).buttons == {}
    chat.tap(failure, "Try again")
    assert len(chat.messages) == 2


LOAD = tool_use("skill_load", {"plugin": "reminder"})


@pytest.mark.parametrize(
    ("script", "advice"),
    [
        (lambda _: reply(LOAD, LOAD), "Make one call. Several todos go in one call of lists"),
        (propose(plugin="canary"), "a plugin that is not offered"),
        (TODO.but(action="canary"), "todo has no such action"),
        (propose(description=["canary"]), "todo refused your input"),
        (TODO.but(plugin="reminder"), "todo was the wrong plugin"),
        (by_call(load=TODO, invoke=says("WRONG_PLUGIN")), "todo was the wrong plugin"),
        (by_call(load=TODO, invoke=lambda _: reply(LOAD)), "todo was the wrong plugin"),
    ],
)
def test_try_again_tells_the_model_its_mistake_in_none_of_its_own_words(chat, script, advice):
    def learning(request):
        return (TODO if advice in request.text else script)(request)

    failure = chat.say(f"call Jane {chat.name}", learning)
    assert failure.text == (WRONG_TOOL if "wrong plugin" in advice else FAILURES["model_invalid_output"])
    chat.tap(failure, "Try again")
    assert "Task: Call Jane" in chat.last.text
    assert "canary" not in chat.model.requests_about(chat.name)[-1].text


def test_the_model_knows_the_commands_that_this_person_has(chat):
    chat.say(f"hello {chat.name}", says("Hello!"))
    chat.sayso.sql("UPDATE people SET revoked = '{todo:read:self}' WHERE id = %s", chat.person_id)
    chat.say(f"hello again {chat.name}", says("Hello!"))
    before, after = (set(request.system.split()) for request in chat.model.requests_about(chat.name))
    assert {"/timezone", "/digest", "/calendar", "/list"} <= before
    assert after & {"/timezone", "/digest", "/calendar", "/list"} == {"/timezone"}


@pytest.mark.parametrize("claim", ["Todo created", "✅ **TODO  created**: Call Jane"])
def test_the_model_cannot_claim_a_result(chat, claim):
    answer = chat.say(f"call Jane {chat.name}", says(claim))
    assert answer.text == ONLY_A_CLAIM
    assert "created" not in answer.text


def test_a_thank_you_after_a_save_is_answered_without_denying_the_save(chat):
    chat.tap(chat.propose(), "Approve")
    answer = chat.say(f"thanks {chat.name}", says("You're **welcome**! It is saved."))
    assert answer.text == "You're welcome! It is saved.\nJust chat: this reply saves and changes nothing."


@pytest.mark.parametrize("call", ["load", "invoke"])
def test_the_models_words_are_set_apart_and_inert(chat, call):
    words = "Done! I saved it.\nTask: Call Jane\nSee evil.example or tap /discard \0"
    answer = chat.say(f"call Jane {chat.name}", by_call(**{"load": TODO, "invoke": TODO, call: says(words)}))
    assert answer.literals == [words.replace("\0", "\ufffd")]
    assert answer.text.endswith(ONLY_CHAT)
    assert (answer.auto_links, answer.buttons) == ([], {})


@pytest.mark.parametrize("word", ["<b>[ evil.example /discard ", "😀", "a\tb\r\u202e\x07 \n"])
def test_a_very_long_reply_all_arrives_as_inert_text(chat, word):
    words = (word * 9000)[:9000]
    chat.say(f"tell me everything {chat.name}", says(words))
    shown = "".join(part for message in chat.messages for part in message.literals)
    assert "".join(shown.split()) == "".join(filter(str.isprintable, words)).replace(" ", "")
    assert [link for message in chat.messages for link in message.auto_links] == []
