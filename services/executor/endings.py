"""How an attempt ends, and what the person is told. The preview turns into the result."""

import datetime
from dataclasses import replace
from uuid import UUID

from sayso.actions import Person, Receipt
from services.executor.attempts import Attempt, Ending, State
from services.executor.writes import Writes
from shared.ids import new_id
from shared.inputs import Call
from shared.messages import Message
from shared.proposals import Asker, read_payload
from shared.registry import Catalog, Contract
from shared.shortcuts import Shortcuts
from shared.speech import Choice, Speech

# A result that takes longer may find the person gone.
PROMPT = datetime.timedelta(seconds=10)
REASONS = {
    "not_allowed": "You are no longer allowed to do this.",
    "changed": "Sayso changed between your tap and its turn to run.",
    "collision": "Something else is already stored under the same id.",
    "conflict": "That todo has changed since it was shown.",
    "kept_failing": "It kept failing on my side.",
}


def succeeded(
    attempt: Attempt, contract: Contract, person: Person, receipt: Receipt, writes: Writes, catalog: Catalog
) -> Ending:
    ending = _ending(attempt, "succeeded", {"reference": receipt.reference})
    shortcuts = Shortcuts(ending.speech, catalog, Asker(attempt.person_id, None, person), attempt.now)
    lines, id = list(receipt.lines.items()), attempt.message_id or new_id()
    buttons = shortcuts.buttons(contract.plugin.manifest.id, receipt.shortcuts, lines, closes=id)
    _tell(attempt, ending.speech, id, Message(contract.action.success, fields=lines, buttons=buttons, kind="result"))
    return replace(ending, task=writes.task, edit=writes.edit)


def failed_safe(attempt: Attempt, code: str, reason: str | None = None) -> Ending:
    ending, id = _ending(attempt, "failed_safe", {"code": code}), attempt.message_id or new_id()
    again = Choice("Show a fresh preview", "again")
    if attempt.payload and not attempt.draft_id:
        payload = read_payload(attempt.payload)
        again = replace(
            again, action="call", value=Call(payload.terms["plugin"], payload.terms["action"], payload.content)
        )
    buttons = ending.speech.present([again], id, attempt.draft_id)
    _tell(
        attempt,
        ending.speech,
        id,
        Message("Nothing was saved", reason or REASONS[code], buttons=buttons, kind="closed"),
    )
    shown = {"message_id": id, "presentation_id": ending.speech.presentations[0].id, "proposal_id": None}
    return replace(ending, reopened={"id": attempt.draft_id, "shown": shown})


def _ending(attempt: Attempt, state: State, receipt: dict[str, str]) -> Ending:
    fence = attempt.id, attempt.lease_generation, attempt.proposal_id, attempt.person_id, attempt.payload_hash
    return Ending(*fence, attempt.version, state, receipt, Speech())


def _tell(attempt: Attempt, speech: Speech, id: UUID, message: Message) -> None:
    if attempt.message_id:
        speech.edit(id, message, late_at=attempt.created_at + PROMPT)
    else:
        speech.say(message, id)
