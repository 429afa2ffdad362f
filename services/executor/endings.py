"""How an attempt ends, and what the person is told. The preview turns into the result."""

from dataclasses import replace
from typing import Literal

from sayso.actions import Receipt
from services.executor.attempts import Attempt, Ending, NewTask
from shared.messages import Choice, Message, Outgoing, Presentation, present, split

REASONS = {
    "not_allowed": "You are no longer allowed to do this.",
    "changed": "Sayso changed between your tap and its turn to run.",
    "collision": "Something else is already stored under the same id.",
    "kept_failing": "It kept failing on my side.",
}


def succeeded(attempt: Attempt, title: str, receipt: Receipt, task: NewTask | None) -> Ending:
    message = Message(title, fields=list(receipt.lines.items()), kind="result")
    return _ending(attempt, "succeeded", {"reference": receipt.reference}, message, task, [])


def failed_safe(attempt: Attempt, code: str) -> Ending:
    again = Choice("Show a fresh preview", "again")
    presentation, buttons = present([again], attempt.message_id, attempt.draft_id)
    message = Message("Nothing was saved", REASONS[code], buttons=buttons, kind="closed")
    return _ending(attempt, "failed_safe", {"code": code}, message, None, [presentation])


def _ending(
    attempt: Attempt,
    state: Literal["succeeded", "failed_safe"],
    receipt: dict[str, str],
    message: Message,
    task: NewTask | None,
    presentations: list[Presentation],
) -> Ending:
    first, *rest = split(message)
    messages = [Outgoing(first, attempt.message_id, "edit"), *map(Outgoing, rest)]
    fence = attempt.id, attempt.lease_generation, attempt.proposal_id, attempt.person_id, attempt.payload_hash
    return Ending(*fence, state, receipt, task, messages, replace(first, buttons=[]), presentations)
