"""Without a model, what a person types answers a plugin's question."""

from dataclasses import replace

import pytest

from sayso import Answer, Read, ask, define_plugin
from sayso.calls import Calls, Context
from sayso.testing import Host
from sayso_runtime.interpreter import replies
from sayso_runtime.interpreter.provider import Interpreter
from sayso_runtime.model.provider import INVOKE_TOOL, SELECT_TOOL, ModelRequest, Said, Situation
from sayso_runtime.turns.events import Answered, Asked, FixedReply, SaysoSaid
from sayso_shared.plugin_host.installed.checked_calls import CheckedCalls
from tests.installed_plugins import sample
from tests.interpreter.turns import FRIDAY, TODAY, draft, history, meanings

FIELDS = {
    "days": {"type": "integer", "minimum": 1, "maximum": 30},
    "amount": {"type": "number", "exclusiveMinimum": 0},
    "who": {"type": "string"},
    "changes": {"type": "string"},
    "date": {"type": "string", "format": "date"},
    "level": {"type": "string", "enum": ["low", "high"]},
    "urgent": {"type": "boolean"},
    "labels": {"type": "object"},
    "sizes": {"type": "array"},
}
OFFERED = {"propose_push": FIELDS}


def answer(field, text, last=None):
    """Return the reply, or else the plugin that is called and its input."""
    drafts = [draft(field, "d2", "later.propose_push"), draft("date", description="An older todo")]
    earlier = history("push it", last or Asked(field, "Tell me."))
    situation = Situation([Said(text, TODAY)], drafts, ["todo", "agenda", "later"], earlier)
    chosen = Interpreter(meanings()).ask(ModelRequest("", [], {"name": SELECT_TOOL}, 0, situation))
    if isinstance(chosen, FixedReply) or "discard" in chosen.arguments:
        return chosen
    situation = replace(situation, plugin=chosen.arguments["plugin"], nonce="n", actions=OFFERED)
    call = Interpreter(meanings()).ask(ModelRequest("", [], {"name": INVOKE_TOOL}, 0, situation))
    return call if isinstance(call, FixedReply) else (call.arguments["plugin"], call.arguments["input"])


@pytest.mark.parametrize(
    ("field", "text", "value"),
    [
        ("days", "2", 2),
        ("days", "Two", 2),
        ("amount", "2.50", 2.5),
        ("who", "Jane Doe", "Jane Doe"),
        ("who", "007", "007"),
        ("changes", "Jane Doe", "Jane Doe"),
        ("date", "on Friday", FRIDAY),
        ("level", "High", "high"),
        ("urgent", "no", False),
        ("labels", '{"due": {"day": null}}', {"due": {"day": None}}),
        ("sizes", '[1, "two"]', [1, "two"]),
        ("who", "[1]", "[1]"),
    ],
)
def test_an_answer_is_read_as_its_field_takes_it(field, text, value):
    assert answer(field, text) == ("later", {field: value})


@pytest.mark.parametrize(
    ("field", "text", "said"),
    [
        ("days", "31", "must be at most 30"),
        ("days", "2.5", "must be a whole number"),
        ("amount", "0", "must be more than 0"),
        ("amount", "1,500", "must be a number"),
        ("labels", "red", "does not fit"),
        ("date", "every Friday", "does not fit"),
        ("date", "Friday at 5pm", "does not fit"),
    ],
)
def test_an_answer_that_does_not_fit_is_asked_for_again(field, text, said):
    assert said in answer(field, text).text


def test_the_question_stays_open_after_an_answer_that_did_not_fit():
    assert answer("days", "3", last=answer("days", "31")) == ("later", {"days": 3})


@pytest.mark.parametrize("text", ["Buy milk tomorrow", "remind me to buy milk", "what's due this week?", "delete 3"])
def test_another_request_is_not_taken_for_the_answer(text):
    assert answer("who", text)[0] in ("todo", "agenda")


@pytest.mark.parametrize("last", [Answered("list"), replies.WHICH_DAYS, SaysoSaid("Why?")])
def test_the_question_lapses_once_the_talk_has_moved_on(last):
    assert answer("who", "buy milk", last)[0] == "todo"


def test_never_mind_drops_the_draft_that_asked():
    assert answer("who", "never mind").arguments == {"discard": ["d2"]}


def test_a_number_out_of_range_is_asked_for_again():
    class Soon(Read):
        """List what is due soon."""

        days: int = ask("How many days?", gt=0, le=30)

        def answer(self) -> Answer:
            return Answer("Soon")

    plugin = define_plugin(id="later", version="1.0.0", display_name="Later", summary="Soon.", actions=[Soon])
    calls, context = CheckedCalls(plugin.manifest, Calls(plugin)), Context(Host(plugin).person)
    assert [calls.answer("soon", {"days": days}, context, {}).text for days in (0, 31)] == [
        "That must be greater than 0. How many days?",
        "That must be less than or equal to 30. How many days?",
    ]


def test_a_commands_words_fill_a_first_field_that_is_a_number(chat, install):
    double = """
class Double(Read):
    "Double a number."

    command = "double"
    number: int

    def answer(self) -> Answer:
        return Answer(f"It is {2 * self.number}")
"""
    install("sample", sample.source(extra=double, actions="[Double]"))
    assert "It is 42" in chat.say("/double 21").text
