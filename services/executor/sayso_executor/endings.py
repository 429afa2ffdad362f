"""How an attempt ends, and what the person is told. The preview turns into the result."""

import datetime
from collections.abc import Sequence
from uuid import UUID

from sayso.account_writes import TOO_MANY_FILES
from sayso.actions import Proposal, Receipt
from sayso.manifest import ActionManifest
from sayso.recovery import lookup_seconds, word_delay
from sayso.writes import ListEdit, NewTodo, Write
from sayso_executor.approved import Approved
from sayso_executor.asking import Ask
from sayso_executor.attempts import ClaimedAttempt, Ending, RepliesWithResult, State, Verdict
from sayso_executor.stored_writes import TakenTask, TaskEdit, to_stored_write
from sayso_plugins.todo import ProposeCreate
from sayso_shared.agents.submissions import as_result
from sayso_shared.chat.errands import NOT_GONE_ON, Attempted
from sayso_shared.chat.inputs import Call
from sayso_shared.chat.messages import Message, split
from sayso_shared.chat.proposals import Asker, read_payload_if_any
from sayso_shared.chat.recaps import recap
from sayso_shared.chat.replies import Choice, Replies, see_below
from sayso_shared.chat.shortcuts import Shortcuts
from sayso_shared.chat.sights import source_of_attempt
from sayso_shared.ids import new_id
from sayso_shared.plugin_host.contracts import Contract
from sayso_shared.records import replace
from sayso_shared.requests.names import HOW_TO_WITHDRAW, TOO_MANY, withdraw_choice
from sayso_shared.text import storable

# A result that takes longer than this may find that the person has left the chat.
LATE_AFTER = datetime.timedelta(seconds=10)
REASONS = {
    "not_allowed": "You are no longer allowed to do this, or it lacks a second approval that it now needs.",
    "changed": "Sayso has changed since that was shown.",
    "collision": "Something else is already stored under the same id.",
    "conflict": "That todo has changed since it was shown.",
    "not_approved": "The plugin tried to make another change than the one that you approved.",
    "not_theirs": (
        "Only whoever added an item can snooze it or take it off a shared list, "
        "and only the list's creator can delete several of other people's items at once."
    ),
    "other_clock": "That would ring on the clock of whoever added it, which is not the one that was shown.",
    "list_changed": "That list has been joined, shared, renamed or left since this was shown.",
    "not_announced": "Other people would have seen that on a shared list, and the plugin had not shown you who.",
    "list_gone": "That list has been deleted.",
    "already_done": "That todo is already done: another tick on the shared list came before yours.",
    "too_many_files": TOO_MANY_FILES,
    "too_many_requests": TOO_MANY,
    "no_receiver": "That person is no longer here.",
    "kept_failing": "It kept failing on my side.",
}
CONFLICT_AMONG_MANY = "One of those todos, or a list, has changed since it was shown."


def succeeded(
    attempt: ClaimedAttempt, approved: Approved, receipt: Receipt, writes: Sequence[Write] = (), ask: Ask | None = None
) -> Ending:
    """Return the ending that stores the try's writes, if it made any, and shows the receipt."""
    contract = approved.contract
    ending = _ending(attempt, "succeeded", {"reference": storable(receipt.reference[:200])})
    lines = [(label, storable(value)) for label, value in receipt.lines.items()]
    # After an unknown outcome, the person already has the button that goes on.
    if attempt.goes_on and attempt.state == "executing":
        instead = Replies()
        go_on = Attempted(attempt.proposal_id, "done").button()
        instead.offer(Message(text=f"Something newer came first. {NOT_GONE_ON}"), [go_on])
        ending = replace(ending, instead=instead)
    if attempt.state == "outcome_unknown":
        # The person was told that it is unknown. An edit makes no sound, so this is a new message with a recap.
        attempt = replace(attempt, message_id=None)
        lines += [line for line in recap(attempt) if line not in lines]
    result = Message(_title(contract, receipt), fields=lines, note=HOW_TO_WITHDRAW if ask else "", kind="result")
    ending = _with_report(attempt, ending, result)
    if attempt.message_id and len(split(result)) > 1:
        # A long result comes as new messages. Its buttons belong to the last, so that an Undo's result appears there.
        ending.replies.edit(attempt.message_id, see_below(result))
        attempt = replace(attempt, message_id=None)
    id = attempt.message_id or new_id()
    asker = Asker(attempt.person_id, None, approved.context.person)
    shortcuts = Shortcuts(ending.replies, approved.registry.catalog(None), asker, attempt.now)
    buttons = shortcuts.buttons(contract.plugin.manifest.id, receipt.shortcuts, lines, closes=id)
    stored = [to_stored_write(write) for write in writes]
    if ask:
        stored.append(replace(ask, message_id=id))
        buttons += ending.replies.present([withdraw_choice(attempt.id)], id)
    told = replace(result, buttons=buttons) if buttons else result
    _tell(attempt, ending.replies, id, told, about=_todos_written(writes))
    return replace(ending, writes=stored) if stored else ending


def again(attempt: ClaimedAttempt, due_in: float | None, *, dispatched: bool) -> Ending:
    """Return the ending that tells the person nothing, and leaves the attempt for another try or lookup.

    With no `due_in`, an unknown outcome now waits for an admin.
    """
    return replace(_ending(attempt, attempt.state, {}), due_in=due_in, dispatched=dispatched)


def waiting(attempt: ClaimedAttempt, delay: float, *, dispatched: bool) -> Ending:
    """Return the ending that leaves the attempt for a much later try, and has its preview say so meanwhile."""
    ending = again(attempt, delay, dispatched=dispatched)
    if attempt.message_id:
        text = f"The service is busy, so I will try again in {word_delay(delay)}. There is no need to ask again."
        message = Message("Approved, and waiting", text, recap(attempt), kind="closed")
        if len(split(message)) > 1:  # It must stay one message, since the result takes its place.
            message = replace(message, fields=[])
        ending.replies.edit(
            attempt.message_id, message, source_of_attempt(attempt.plugin, attempt.action, attempt.request_id)
        )
    return ending


def unknown(
    attempt: ClaimedAttempt, action: ActionManifest | None, code: str, status: int | None = None, words: str = ""
) -> Ending:
    """Return the ending that says that the outcome is unknown, and plans its first lookup if the action has any.

    `words` are those with which the service reported an error.
    """
    look_in = min(lookup_seconds(action), default=None) if action else None
    ending = _ending(attempt, "outcome_unknown", _cause(code, status))
    service = action.destination if action else "the service"
    cause = f"I got no clear answer from {service}"
    if words:
        cause = f"I got the error below from {service}. Part of the work may have been done"
    sentences = [
        f"{cause}, and I will not risk doing it twice.",
        action.check if action and action.check else "Please check there before you ask again.",
        "I will look for it myself for five minutes, and tell you if I find it."
        if look_in
        else "An admin can settle it.",
    ]
    message = Message(
        "I can't tell whether that went through", " ".join(sentences), recap(attempt), words, kind="closed"
    )
    _tell(attempt, ending.replies, attempt.message_id or new_id(), message)
    if attempt.goes_on:
        go_on = Attempted(attempt.proposal_id, "unknown").button("Go on anyway")
        ending.replies.offer(Message(text=NOT_GONE_ON), [go_on])
    return replace(_with_report(attempt, ending, message), due_in=look_in)


def failed_safe(
    attempt: ClaimedAttempt, code: str, reason: str | None = None, status: int | None = None, about: str = ""
) -> Ending:
    """Return the ending that says that nothing was saved, and offers a fresh preview. `about` is quoted below it."""
    ending, id = _ending(attempt, "failed_safe", _cause(code, status)), attempt.message_id or new_id()
    fresh = Choice("Show a fresh preview", "again")
    if not attempt.draft_id and code in ("not_allowed", "changed"):  # Its target may be as good as it was.
        fresh = replace(fresh, action="renew", value=attempt.proposal_id)
    elif not attempt.draft_id and (payload := read_payload_if_any(attempt.payload)):
        fresh = replace(
            fresh, action="call", value=Call(payload.terms["plugin"], payload.terms["action"], payload.content)
        )
    message = Message("Nothing was saved", storable(reason or REASONS[code]), quote=about, kind="closed")
    # A request is used up, and only its sender can ask again. What is already done needs no fresh preview either.
    if attempt.request_id or (code == "already_done" and not attempt.goes_on):
        _tell(attempt, ending.replies, id, message)
        return replace(_with_report(attempt, ending, message), dispatched=False)
    choices = [fresh]
    if attempt.goes_on:
        message = replace(message, note=NOT_GONE_ON)
        choices.append(Attempted(attempt.proposal_id, "left out").button("Go on without it"))
    _tell(attempt, ending.replies, id, replace(message, buttons=ending.replies.present(choices, id, attempt.draft_id)))
    shown = {"message_id": id, "presentation_id": ending.replies.presentations[0].id, "proposal_id": None}
    return replace(ending, dispatched=False, reopened={"id": attempt.draft_id, "shown": shown})


def refused(attempt: ClaimedAttempt, tried: Ending, verdict: Verdict) -> Ending:
    """Return the ending that takes the place of one whose writes Postgres has refused."""
    is_one_todo = [type(write) for write in tried.writes or ()] in ([TaskEdit], [TakenTask], [Ask])
    if (
        verdict == "already_done" and not is_one_todo
    ):  # Only one of several is done, and the others still need a preview.
        verdict = "conflict"
    return failed_safe(attempt, verdict, CONFLICT_AMONG_MANY if verdict == "conflict" and not is_one_todo else None)


def _with_report(attempt: ClaimedAttempt, ending: Ending, told: Message) -> Ending:
    """Return the ending with a copy of what its person is told, if it answers a request that an agent may have made."""
    if not attempt.request_id:
        return ending
    result = as_result(ending.state, told.title, f"{told.text} {told.quote}".strip(), told.fields)
    return replace(ending, replies=RepliesWithResult(**vars(ending.replies), result=result), is_reported=True)


def _todos_written(writes: Sequence[Write]) -> list[UUID] | None:
    todos = (
        write if isinstance(write, NewTodo) else write.before for write in writes if not isinstance(write, ListEdit)
    )
    return [UUID(todo.id) for todo in todos] or None


def _title(contract: Contract, receipt: Receipt) -> str:
    """Return the result's title. An installed plugin may not use that of a plain todo, and gets the default instead."""
    title = receipt.title or contract.action.success
    return Proposal.success if contract.plugin.is_installed and ProposeCreate.success in title else title


def _cause(code: str, status: int | None) -> dict[str, str]:
    """Return the receipt from which an admin learns why an attempt did not succeed.

    It has a code and the service's HTTP status. A plugin's own sentence is left out, since it may quote the person.
    """
    return {"code": code} | ({"status": str(status)} if status else {})


def _ending(attempt: ClaimedAttempt, state: State, receipt: dict[str, str]) -> Ending:
    identity = attempt.id, attempt.lease_generation, attempt.proposal_id, attempt.person_id, attempt.payload_hash
    return Ending(*identity, attempt.chat_id, attempt.revision, state, receipt, Replies())


def _tell(
    attempt: ClaimedAttempt, replies: Replies, id: UUID, message: Message, about: list[UUID] | None = None
) -> None:
    """Turn the preview into this message, or send it as a new one if there is no preview to edit."""
    source = source_of_attempt(attempt.plugin, attempt.action, attempt.request_id)
    if attempt.message_id:
        replies.edit(id, message, source, late_at=attempt.created_at + LATE_AFTER, about=about)
    else:
        replies.say(message, id, source, about=about)
