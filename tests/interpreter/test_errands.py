"""With no model, an errand goes on after a read by itself, since that costs no model call."""

import datetime

from sayso import Answer, Line, Read, define_plugin
from sayso_runtime import messages
from sayso_runtime.dry_turns import NEW_PERSON, NoTodos
from sayso_runtime.interpreter.provider import Interpreter
from sayso_runtime.model.context.building import ContextBuilder
from sayso_runtime.model.load_receipts import LoadsInMemory
from sayso_runtime.model.provider import Said
from sayso_runtime.model.turn import ModelTurn
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_runtime.turns.turn import Turn
from sayso_shared.chat.errands import Errand
from sayso_shared.chat.inputs import Text
from sayso_shared.ids import new_id
from sayso_shared.plugin_host.hosting import Hosting
from sayso_shared.plugin_host.registry import Registry
from tests.interpreter.turns import TODAY, meanings

NOW = datetime.datetime.combine(TODAY, datetime.time(10), datetime.UTC)


class Look(Read):
    """Look at a shelf."""

    shelf: Line

    def answer(self) -> Answer:
        return Answer(self.shelf, [])


PANTRY = define_plugin(
    id="pantry", version="1.0.0", display_name="Pantry", summary="My food.", instructions="Look.", actions=[Look]
)


def shown_for(shelves):
    text = ", then ".join(f"ask pantry to look: {shelf}" for shelf in shelves)
    turn = Turn(0, 1, 1, NOW, True, 1, 0, 0, new_id(), None, None, 0, "UTC", NEW_PERSON, None, [], [], [])
    outcome, errand = TurnOutcome.of(turn, 1), Errand([(Text(text), NOW)], turn.conversation_id)
    parts = Interpreter(meanings()), Hosting(Registry([PANTRY]), None, None), ContextBuilder()
    step = ModelTurn(
        turn, outcome, [Said(text, TODAY)], [], *parts, LoadsInMemory(NEW_PERSON), NoTodos(), errand=errand
    )
    assert messages._run_past_reads(step) is None
    return [(each.body.title, len(each.body.buttons)) for each in outcome.replies.messages]


def test_a_read_needs_no_go_on_until_the_turn_has_done_its_share(monkeypatch):
    assert shown_for("abc") == [("a", 0), ("b", 0), ("c", 0)]
    assert shown_for("abcdef")[-2:] == [("d", 0), ("e", 1)]
    monkeypatch.setattr(messages, "GOING_ON_SECONDS", -1)
    assert shown_for("abc") == [("a", 1)]
