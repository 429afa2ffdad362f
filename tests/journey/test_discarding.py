"""A model discards a draft, in its first call."""

from tests.fakes.model_scripts import by_call, propose, reply, tool_use

JANE = propose(description="Call Jane", date="2099-01-05")


def discards(**others):
    def script(request):
        names = request.tool["input_schema"]["properties"]["discard"]["items"]["enum"]
        return reply(tool_use("skill_load", {"discard": names, **others}))

    return script


def test_never_mind_revokes_approve_in_one_call(chat):
    preview = chat.say("call Jane, please", JANE)
    assert "Draft discarded." in chat.say("never mind about her", discards()).text
    assert len(chat.model.requests_about("never mind about her")) == 1
    assert "Discarded." in chat.current(preview).text
    assert not chat.current(preview).buttons
    assert chat.sayso.sql("SELECT state FROM proposals WHERE chat_id = %s", chat.id) == [("canceled",)]


def test_the_same_message_can_ask_for_something_else(chat):
    chat.say("call Jane, I said", JANE)
    milk = propose(description="Buy milk", date="2099-01-05")
    chat.say("scrap that, milk instead", by_call(load=discards(plugin="todo"), invoke=milk))
    states = chat.sayso.sql("SELECT state FROM drafts WHERE chat_id = %s ORDER BY created_at", chat.id)
    assert states == [("abandoned",), ("ready",)]
    assert "revises" not in chat.model.requests_about("milk instead")[-1].tool["input_schema"]["properties"]
