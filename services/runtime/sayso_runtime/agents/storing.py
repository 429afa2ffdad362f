"""Stores what a submission has led to. A request is opened and its preview queued in the same transaction."""

from dataclasses import asdict
from typing import Any

from sqlalchemy import JSON, Connection, cast, func, insert, update

from sayso_runtime.agents.checking import Proposed, Read, Submission
from sayso_runtime.requests.copies import Copies
from sayso_runtime.requests.stored import read_request
from sayso_runtime.requests.teller import Teller
from sayso_shared.agents.submissions import Rejected, as_result
from sayso_shared.db.audit import write_audit
from sayso_shared.db.database import Database
from sayso_shared.db.tables import requests, submissions
from sayso_shared.plugin_host.registry import Registry


def store(db: Database, registry: Registry, submission: Submission, outcome: Rejected | Read | Proposed) -> bool:
    """Store the outcome, and return whether the person has a preview to be sent.

    Nothing is stored if the submission has been withdrawn meanwhile, or another runtime was first.
    """
    with db.begin() as connection:
        match outcome:
            case Rejected():
                _close(connection, submission, state="refused", refusal=asdict(outcome))
            case Read(person_id, answer):
                result = as_result("succeeded", answer.title, answer.text, answer.lines)
                if _close(connection, submission, state="answered", result=result):
                    _record(connection, "agent.read", person_id, submission)
            case Proposed() if _close(connection, submission, state="opened"):
                _open(Teller(connection, registry, submission.now), submission, outcome)
                return True
    return False


def _close(connection: Connection, submission: Submission, **values: Any) -> bool:
    is_waiting = submissions.c.id == submission.id, submissions.c.state == "submitted"
    return bool(connection.execute(update(submissions).where(*is_waiting).values(values)).rowcount)


def _open(teller: Teller, submission: Submission, proposed: Proposed) -> None:
    receiver, prepared, bound = proposed
    person_id, expires_at = receiver.asker.person_id, bound.proposal.expires_at
    shown = cast({"title": bound.preview.title, "lines": bound.preview.lines}, JSON)
    opened = {
        "id": submission.id,
        "kind": "agent",
        "agent_id": submission.agent_id,
        "receiver_ids": [person_id],
        "plugin": submission.plugin,
        "action": submission.action,
        "content": prepared.content,
        "target": prepared.target,
        "gist": func.gist_of(shown, bound.proposal.is_outside),
        "told": "open",
        "due_at": expires_at,
        "expires_at": expires_at,
    }
    teller.connection.execute(insert(requests).values(opened))
    _record(teller.connection, "request.opened", person_id, submission, kind="agent")
    Copies(teller, read_request(teller.connection, submission.id)).show(receiver.chat_id, bound, unasked=True)
    teller.store()


def _record(connection: Connection, action: str, person_id: int, submission: Submission, **more: str) -> None:
    asked = f"{submission.plugin}.{submission.action}"
    details = {"request_id": str(submission.id), "agent_id": submission.agent_id, "asked": asked, **more}
    write_audit(connection, action, person_id, **details)
