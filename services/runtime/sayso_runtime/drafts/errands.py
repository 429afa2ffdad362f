"""Keeps an errand with the draft of its present step, and offers the rest when that step ends without an attempt."""

from dataclasses import replace
from typing import Any

from sayso.hashes import canonical, hash_text
from sayso_runtime.turns.events import Canceled, SaysoSaid
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_runtime.turns.turn import Draft
from sayso_shared.chat.errands import NOT_GONE_ON, Errand, Step
from sayso_shared.chat.inputs import LONGEST_TEXT

WILL_GO_ON = "One step at a time. Once you approve this one, I will go on with the rest of your message."
NOTHING_LEFT = "I found nothing more to do in your message."


def as_step(plugin: str, action: str, fields: dict[str, Any]) -> Step:
    """Return the step as it will be once it is done. Letter case does not tell two inputs apart."""
    return Step(f"{plugin}.{action}", hash_text(canonical(fields).casefold()), "done")


def step_of(draft: Draft) -> Step:
    return as_step(draft.plugin, draft.action, draft.fields)


def after(errand: Errand, step: Step, since: int | None = None) -> Errand:
    """Return the errand as it will stand after this step."""
    return replace(errand, steps=(*errand.steps, step), since=since)


def is_among(step: Step, taken: tuple[Step, ...]) -> bool:
    """Return whether the step repeats one of these, whatever became of that one."""
    return any(replace(step, fate=each.fate) == each for each in taken)


def with_errand(draft: Draft, asked: Errand | None, outcome: TurnOutcome) -> Draft:
    """Return the draft with its errand. What an answer or a correction has newly `asked` for is added to that."""
    if not (draft.onward or asked):
        return draft
    kept = draft.onward if draft.onward and draft.onward.conversation_id == outcome.conversation_id else None
    if kept and asked and sum(len(body.text) for body, _ in kept.messages) <= LONGEST_TEXT:
        kept = replace(kept, messages=[*kept.messages, *asked.messages])
    return replace(draft, onward=kept or asked)


def take_go_on(outcome: TurnOutcome) -> Errand | None:
    """If the outcome ends in a read's answer whose only button is Go on, take that off and return its errand."""
    messages, presentations = outcome.replies.messages, outcome.replies.presentations
    if not (messages and presentations and presentations[-1].message_id == messages[-1].message_id):
        return None
    answer, rest = messages[-1].body, presentations[-1].choices[0].value
    if not (answer and answer.kind == "answer" and isinstance(rest, Errand)):
        return None
    presentations.pop()
    messages[-1] = replace(messages[-1], body=replace(answer, buttons=[]))
    return rest


def offer_rest(outcome: TurnOutcome, errand: Errand | None, step: Step, draft: Draft | None = None) -> None:
    """Say that the errand has stopped at this step, with a button that goes on without it."""
    if errand:
        rest = after(errand, replace(step, fate="left out"), outcome.answered)
        outcome.show_buttons(rest.left_undone(), [rest.button("Go on without it")], draft.id if draft else None)
        outcome.remember(SaysoSaid(NOT_GONE_ON))


def offer_rest_of_dropped(outcome: TurnOutcome) -> None:
    """Offer the rest of each errand whose draft this outcome cancels or discards."""
    canceled = {event.draft_id for event in outcome.events if isinstance(event.body, Canceled)}
    for draft in outcome.drafts:
        if draft.onward and (draft.state == "abandoned" or draft.id in canceled):
            offer_rest(outcome, draft.onward, step_of(draft), draft)
