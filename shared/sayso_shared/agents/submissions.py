"""What an agent can do: submit a call, read how far it has come, and withdraw it. None of it runs a plugin."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple
from uuid import UUID

from sqlalchemy import text

from sayso.hashes import hash_json, hash_text
from sayso_shared.agents.agents import Agent, is_read
from sayso_shared.db.database import Database, IntakePaused, Row
from sayso_shared.ids import new_id
from sayso_shared.plugin_host.registry import Registry
from sayso_shared.text import storable

SUBMIT = text("SELECT * FROM submit(CAST(:sent AS json), :is_allowed, :merges, :per_minute)")
WITHDRAW = text("SELECT withdraw_submission(:agent_id, :id)")
READ_STANDING = text(
    "SELECT id, plugin, action, state, is_read, is_checked, refusal, result, reason, awaits_reason, cause"
    " FROM standings WHERE id = :id AND agent_id = :agent_id"
)

State = Literal[
    "pending", "declined", "expired", "withdrawn", "executing", "succeeded", "failed_safe", "outcome_unknown"
]
RejectionCode = Literal[
    "unauthorized",
    "not_found",
    "too_many_calls",
    "busy",
    "removed",
    "not_allowed",
    "key_reused",
    "rate_limited",
    "too_many_open",
    "invalid_input",
    "refused",
    "try_later",
    "internal",
]
"""Why a call is rejected. The runtime gives the last four, after it has asked the plugin."""

# The words for each verdict of the SQL function `submit`, and the seconds after which it is worth asking again.
VERDICTS: dict[RejectionCode, tuple[str, int | None]] = {
    "removed": ("This agent has been removed.", None),
    "not_allowed": ("There is no such action, or this agent or its person is not allowed to use it.", None),
    "key_reused": ("That Idempotency-Key was first sent with another body.", None),
    "rate_limited": ("This agent has sent too many requests in the last minute.", 60),
    "too_many_open": (
        "This agent has 20 open requests, which is the most. One that it withdraws counts until it is ten minutes old.",
        30,
    ),
}
MESSAGES: dict[State, str] = {
    "pending": "It waits for a person's approval. Nothing has been done yet.",
    "declined": "A person has declined it. Nothing was done.",
    "expired": "It was not answered in time. Nothing was done.",
    "withdrawn": "It was withdrawn. Nothing was done.",
    "executing": "It has been approved, and is being carried out.",
    "succeeded": "It has been carried out.",
    "failed_safe": "It could not be carried out. Nothing was done.",
    "outcome_unknown": "It may or may not have been carried out. Do not ask again before a person has checked.",
}
UNCHECKED = "It is stored, and has yet to be checked. Nothing has been done yet."
UNREACHED = "Nobody who could approve it can be reached. Nothing was done."
OUTDATED = "Something has changed since its preview was drawn. Nothing was done, and it can be asked for again."


class AgentCall(NamedTuple):
    """What an agent asks for, and why."""

    plugin: str
    action: str
    input: dict[str, Any]
    reason: str = ""


class Submitted(NamedTuple):
    """The id under which a call is stored, and whether it was there already."""

    id: UUID
    replayed: bool


@dataclass
class Rejected(Exception):
    """Raised when a call leads to nothing. The person never hears of it."""

    code: RejectionCode
    message: str
    field: str | None = None
    retry_after: int | None = None


@dataclass(frozen=True)
class Standing:
    """How far a submission has come."""

    id: UUID
    plugin: str
    action: str
    state: State
    is_read: bool
    is_checked: bool
    """Whether the runtime has refused it, answered it or shown it to the person."""
    refusal: Rejected | None
    result: dict[str, Any] | None
    """Once it has succeeded, the `title`, `text` and `lines` of its answer or its receipt."""
    reason: str | None
    """The words of whoever declined it, which may come a little after the state."""
    awaits_reason: bool
    """Whether they are writing those words now."""
    message: str

    @property
    def is_settled(self) -> bool:
        return self.state not in ("pending", "executing") and not self.awaits_reason


def submit(
    db: Database,
    registry: Registry,
    agent: Agent,
    call: AgentCall,
    *,
    key: str | None = None,
    merge: bool = False,
    per_minute: int,
) -> Submitted:
    """Store a call for the runtime, or find the one that it repeats. Raises Rejected or IntakePaused.

    With a `key`, it repeats only the call that had that key. Otherwise, with `merge`, a write repeats an identical one
    that is open or has just been settled, whatever its reason.
    """
    contract = agent.catalog(registry).get(call.plugin, {}).get(call.action)
    sent = call._asdict() | {
        "id": str(new_id()),
        "agent_id": agent.id,
        "key_hash": None if key is None else hash_text(key),
        "call_hash": hash_json([call.plugin, call.action, call.input]),
        "is_read": bool(contract and is_read(contract)),
    }
    [row] = db.run(SUBMIT, sent=json.dumps(sent), is_allowed=bool(contract), merges=merge, per_minute=per_minute)
    if row["submission_id"]:
        return Submitted(row["submission_id"], row["verdict"] == "replayed")
    if row["verdict"] == "paused":
        raise IntakePaused
    message, retry_after = VERDICTS[row["verdict"]]
    raise Rejected(row["verdict"], message, retry_after=retry_after)


def as_result(state: str, title: str, text: str, lines: Sequence[tuple[str, str]]) -> dict[str, Any]:
    """Return an answer, or what an attempt in this state has told its person, as a submission keeps it."""
    stored = [[storable(label), storable(value)] for label, value in lines]
    return {"state": state, "title": storable(title), "text": storable(text), "lines": stored}


def withdraw(db: Database, agent: Agent, id: UUID) -> None:
    """Withdraw the agent's submission if it is pending. Its standing tells whether that was in time."""
    db.run(WITHDRAW, agent_id=agent.id, id=id)


def read_standing(db: Database, agent: Agent, id: UUID) -> Standing | None:
    """Return the standing of the agent's own submission, or None if it has no such one."""
    if not (rows := db.run(READ_STANDING, agent_id=agent.id, id=id)):
        return None
    [row] = rows
    row["refusal"] = Rejected(**row["refusal"]) if row["refusal"] else None
    reported, cause = row.pop("result"), row.pop("cause")
    # An admin's finding can overrule the state that the attempt reported, and then its report no longer holds.
    if reported and reported.pop("state") != row["state"]:
        reported = None
    result = reported if row["state"] == "succeeded" else None
    return Standing(**row, result=result, message=_word_standing(row, reported, cause))


def _word_standing(row: Row, reported: dict[str, Any] | None, cause: str | None) -> str:
    """Return what a standing means, given what its attempt told the person, and the cause if its request is void."""
    state, refusal = row["state"], row["refusal"]
    if refusal:
        return str(refusal.message)
    if not row["is_checked"]:
        return UNCHECKED
    if row["awaits_reason"]:
        return f"{MESSAGES[state]} They are writing their reason, which another wait will return."
    if state == "failed_safe" and cause:
        return UNREACHED if cause == "no_receiver" else OUTDATED
    if reported and state != "succeeded":
        return f"{MESSAGES[state]} The person was told: {reported['text']}"
    return MESSAGES[state]
