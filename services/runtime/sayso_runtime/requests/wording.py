"""What the people of a request are told of it. Sender and receivers get the same account of its end."""

import re
from dataclasses import replace

from sayso_runtime.drafts.binding import Bound
from sayso_runtime.requests.kinds import KINDS
from sayso_runtime.requests.stored import Request
from sayso_shared.chat.messages import Message
from sayso_shared.requests.names import HOW_TO_WITHDRAW, Cause

MOST_NAMES = 5
AGENT_LABEL = "Asked by agent"
AWAITS_APPROVER = "It now waits for a second approval, and nothing is saved until then. I will tell you how that ends."
SECOND_PERSON = re.compile(r"\b(?:You|[Yy]ours?)\b")
# The title and the text for each outcome. An accepted request takes its title from its kind.
ENDS = {
    "accepted": ("", "It has yet to be carried out."),
    "succeeded": ("", ""),
    "failed_safe": ("Request not carried out", "It was agreed to, but could not be carried out. Nothing was saved."),
    "not_seconded": ("Request not carried out", "It was accepted, but got no second approval. Nothing was saved."),
    "outcome_unknown": ("", "I can't tell whether it went through."),
    "manually_resolved": ("", "An admin has settled whether it went through."),
    "declined": ("Request declined", "Nothing was saved."),
    "withdrawn": ("Request withdrawn", "Nothing was saved."),
    "expired": ("Request expired", "It was not answered in time. Nothing was saved."),
    "void": ("Request closed", "Nothing was saved."),
}
CAUSES: dict[Cause, str] = {
    "no_sender": "The person who asked is no longer allowed to.",
    "no_receiver": "Nobody it was meant for can answer it.",
    "rule_changed": "An admin has changed the approval rules, so it has to be asked for again.",
    "outdated": "A plugin, a setting or an approval rule has changed since, so it has to be asked for again.",
    "changed": "What its preview showed has changed, so it has to be asked for again.",
    "todo_changed": "A todo that it names has been changed, finished, deleted or given to somebody since.",
    "list_gone": "The list has been deleted.",
    "unshared": "The list is no longer shared.",
    "members_changed": "The person who was asked has joined or left the list since.",
}
# Why an agreed request could not be carried out, by its attempt's code, in words that hold for everybody who is told.
ATTEMPT_FAILURES = {
    "conflict": "A todo or list that it names has changed since.",
    "already_done": "Somebody else has ticked that todo first.",
    "list_changed": "Its list has been joined, shared, renamed or left since.",
    "list_gone": CAUSES["list_gone"],
    "not_allowed": "Somebody who had a say in it is no longer allowed to.",
    "changed": "A plugin, a setting, an account or an approval rule has changed since.",
}


def describe_copy(request: Request, bound: Bound) -> Message:
    """Return a receiver's copy: who asks, the preview, and apart from that an agent's reason."""
    kind, fields = KINDS[request.kind], list(bound.preview.lines.items())
    if request.sender and kind.shows_senders_preview and any(SECOND_PERSON.search(" ".join(line)) for line in fields):
        fields.insert(0, ("“You” here means", request.sender))
    if request.agent:
        fields.insert(0, (AGENT_LABEL, request.agent))
    if request.sender and (kind.sender_label, request.sender) not in fields:
        fields.insert(0, (kind.sender_label, request.sender))
    # On one line, so that it cannot pass for more of the preview.
    if reason := " ".join((request.agents_reason or "").split()):
        fields.append(("The agent's reason, in its own words", ""))
    note = f"{kind.note} {bound.note}".strip()
    return Message(bound.preview.title, fields=fields, quote=reason, note=note, kind="preview")


def describe_end(request: Request, *, to_sender: bool) -> Message:
    """Return the message that says how a request has ended, with any reason as the words of whoever gave it."""
    kind, (title, text) = KINDS[request.kind], ENDS[request.outcome]
    if to_sender and request.outcome == "succeeded":
        text = kind.success_text
    elif request.cause == "no_sender" and request.agent:
        text = f"The agent has been stopped, or may no longer ask for this. {text}"
    elif request.outcome == "failed_safe" and request.code in ATTEMPT_FAILURES:
        text = f"{ATTEMPT_FAILURES[request.code]} Nothing was saved."
    elif request.cause:
        text = f"{CAUSES[request.cause]} {text}"
    fields = [("Request", request.gist)]
    if request.sender and not to_sender:
        fields.append((kind.sender_label, request.sender))
    if request.agent:
        fields.append((AGENT_LABEL, request.agent))
    if request.decider and request.decided_by != request.sender_id:
        fields.append(("Answered by", request.decider))
    elif to_sender:
        fields.append(("To", _name_receivers(request)))
    if request.reason:
        fields.append(("Reason given", ""))
    message = Message(title or kind.accepted_title, text, fields, request.reason or "", kind="closed")
    return replace(message, kind="result") if request.outcome == "succeeded" else message


def describe_waiting(request: Request) -> Message:
    """Return what the sender's preview turns into while the request waits."""
    fields = [("Request", request.gist), ("To", _name_receivers(request))]
    title, text = KINDS[request.kind].waiting_title, "Nothing is saved or sent until then."
    return Message(title, text, fields, note=HOW_TO_WITHDRAW, kind="closed")


def _name_receivers(request: Request) -> str:
    more = len(request.receivers) - MOST_NAMES
    return ", ".join(request.receivers[:MOST_NAMES]) + (f" and {more} more" if more > 0 else "")
