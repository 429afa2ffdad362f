"""The journey through a model that speaks Chat Completions, with the strictest provider's limits on schemas."""

from tests.fakes import FakeChatModel
from tests.fakes.model_scripts import propose


def test_a_todo_is_proposed_corrected_and_saved(own_sayso):
    with FakeChatModel(like="gemini") as model:
        sayso = own_sayso(model_provider="gemini", model_url=f"{model.url}/v1")
        sayso.model = model
        chat = sayso.person()
        chat.say("Remind me to call Jane on 2031-05-20")
        assert sum(request.size for request in model.requests) < 4500
        chat.tap(chat.say("no, a day later", propose(revises="d1", date="2031-05-21")), "Approve")
        assert chat.todos() == [("call Jane", "2031-05-21")]
        assert chat.ask("lists", "propose_add", items=[{"description": "milk"}], list="Shopping").button("Approve")
        call = chat.rows("context_receipts")[0].calls[0]
        assert (call["model"], call["input_tokens"], call["output_tokens"]) == ("gemini-flash-latest", 45, 80)
