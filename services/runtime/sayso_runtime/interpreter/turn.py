"""The two calls, answered by the built-in interpreter. It runs here, so it may look at saved todos and drop a draft."""

from collections.abc import Callable, Sequence

from sayso_runtime.drafts.drafting import Drafting
from sayso_runtime.drafts.plugin_caller import PluginCaller, TodosOnDemand
from sayso_runtime.interpreter import Dropped, Interpreter
from sayso_runtime.model.provider import Provider, Said
from sayso_runtime.model.turn import ModelTurn
from sayso_runtime.turns.lookups import find_rung, was_unasked
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_runtime.turns.turn import Draft, Turn
from sayso_shared.chat.intake import TOO_LATE
from sayso_shared.db.database import Database
from sayso_shared.plugin_host.hosting import Hosting


class InterpreterTurn:
    def __init__(self, db: Database, hosting: Hosting, turn_with: Callable[[Provider], ModelTurn]) -> None:
        self._db, self._hosting, self._turn_with = db, hosting, turn_with

    def answer(self, turn: Turn, outcome: TurnOutcome, said: Sequence[Said], drafts: Sequence[Draft]) -> None:
        """Raises what a ModelTurn does."""
        todos, reply_to = TodosOnDemand(self._db.begin, turn.person_id), said[0].reply_to
        may_be_ring = not reply_to or was_unasked(self._db, turn, reply_to)
        rung = find_rung(self._db, turn, is_reply=bool(reply_to)) if may_be_ring else None
        drafts = [] if rung and reply_to else [draft for draft in drafts if not _is_passed_over(turn, draft)]
        try:
            self._turn_with(Interpreter(todos, rung)).answer(turn, outcome, said, drafts)
        except Dropped as name:
            draft = next(draft for draft in drafts if draft.name == str(name))
            if draft.is_open:
                Drafting(turn, outcome, {}, PluginCaller.of(self._hosting, turn, turn.now, {}, todos)).discard_aloud(
                    draft
                )
                outcome.note("Draft discarded.", draft.id)
            else:
                outcome.tell(TOO_LATE, draft.id)


def _is_passed_over(turn: Turn, draft: Draft) -> bool:
    """Any words can answer "What should it say?" or "Which todo?", so those lapse once the talk has moved on."""
    latest = next((event.draft_id for event in reversed(turn.events) if event.draft_id), draft.id)
    return draft.awaiting in ("description", "todo") and latest != draft.id
