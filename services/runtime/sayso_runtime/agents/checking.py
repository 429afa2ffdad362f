"""Decides what an agent's submission leads to: a rejection, a read's answer or a preview. It stores nothing.

The steps are those of a draft, except that the agent is rejected where a person would be asked a question.
"""

import datetime
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from sayso.actions import Answer
from sayso.calls import Fields, Prepared, Question
from sayso.errors import InvalidInput
from sayso.text import hidden_character
from sayso_runtime.agents.rejections import NOT_ALLOWED, UNREACHED, name_unfit_field, reject, reject_for_good, withhold
from sayso_runtime.agents.watched_todos import WatchedTodos
from sayso_runtime.drafts.binding import Bound, bind, check_open_requests, read_baseline
from sayso_runtime.drafts.drafting import NOTHING_TO_SHOW
from sayso_runtime.drafts.plugin_caller import PluginCaller, Refusal, TodosOnDemand
from sayso_runtime.drafts.previews import find_unshowable
from sayso_runtime.requests.receivers import Receiver, read_receivers
from sayso_shared.agents.agents import find_agent, is_read
from sayso_shared.agents.submissions import Rejected
from sayso_shared.chat.proposals import PREVIEW_LIFE, OpenRequest
from sayso_shared.db.database import Database
from sayso_shared.plugin_host.contracts import Catalog, Contract
from sayso_shared.plugin_host.hosting import Hosting

REQUEST_LIFE = datetime.timedelta(days=7)


@dataclass(frozen=True)
class Submission:
    """A claimed row of `submissions`, with the database's time."""

    id: UUID
    agent_id: int
    plugin: str
    action: str
    input: Fields
    reason: str
    now: datetime.datetime


class Read(NamedTuple):
    """A read's answer, and the person for whom it was read."""

    person_id: int
    answer: Answer


class Proposed(NamedTuple):
    """A write that is ready to be shown to its person."""

    receiver: Receiver
    prepared: Prepared
    bound: Bound


def check(db: Database, hosting: Hosting, submission: Submission) -> Rejected | Read | Proposed:
    agent = find_agent(db, submission.agent_id)
    catalog = agent.catalog(hosting.registry) if agent else {}
    if not (agent and (contract := catalog.get(submission.plugin, {}).get(submission.action))):
        return NOT_ALLOWED
    with db.begin() as connection:
        chats = read_receivers(connection, hosting.registry, submission.now, person_ids=[agent.person_id])
    if not (receiver := next((chat for chat in chats if contract.allows(chat.authority)), None)):
        return UNREACHED
    todos = WatchedTodos(TodosOnDemand(db.begin, agent.person_id))
    caller = PluginCaller(hosting, receiver.asker.person, todos, agent.person_id)
    try:
        if is_read(contract):
            return _read(caller, contract, catalog, submission.input)
        outcome = _propose(caller, contract, catalog, submission, receiver)
    except InvalidInput:
        outcome = name_unfit_field(caller, contract, submission.input)
    return withhold(outcome, contract, catalog, todos) if isinstance(outcome, Rejected) else outcome


def _read(caller: PluginCaller, contract: Contract, catalog: Catalog, fields: Fields) -> Rejected | Read:
    if contract.action.is_read_tool:  # Hooks have their say in a tool's call, with or without a preview.
        if isinstance(prepared := _prepare(caller, contract, catalog, fields), Rejected):
            return prepared
        fields = prepared.content
    answer = caller.read(contract, fields, is_verbatim=True)
    if isinstance(answer, Question | Refusal):
        return reject(answer, contract, catalog)
    return Read(caller.person_id, answer or Answer("", text=NOTHING_TO_SHOW))


def _propose(
    caller: PluginCaller, contract: Contract, catalog: Catalog, submission: Submission, receiver: Receiver
) -> Rejected | Proposed:
    if hidden := hidden_character(" ".join(submission.reason.split())):
        return Rejected("invalid_input", f"The reason has {hidden}, which a preview cannot show.", "reason")
    baseline = read_baseline(caller, contract)
    if isinstance(prepared := _prepare(caller, contract, catalog, submission.input), Rejected):
        return prepared
    # A batch that is on the agent's list may hold any item that its person may add.
    persons_catalog = caller.hosting.registry.catalog(receiver.authority)
    singles = check_open_requests(caller, contract) or caller.check_singles(contract, prepared, persons_catalog)
    if isinstance(singles, Refusal):
        return reject_for_good(singles.reason)
    request = OpenRequest(submission.id, _expiry(prepared, submission.now))
    bound = bind(caller, contract, prepared, singles, baseline, receiver.asker, submission.now, request=request)
    return Proposed(receiver, prepared, bound)


def _prepare(caller: PluginCaller, contract: Contract, catalog: Catalog, fields: Fields) -> Rejected | Prepared:
    prepared = caller.prepare(contract, fields)
    if isinstance(prepared, Question) and contract.action.server:
        raise InvalidInput  # A tool's question stands for a broken rule of its schema, which tells a program more.
    if not isinstance(prepared, Prepared):
        return reject(prepared, contract, catalog)
    for name, value in prepared.content.items():
        if refusal := find_unshowable({name: value}, contract):
            return Rejected("invalid_input", refusal.reason, name)
    return prepared


def _expiry(prepared: Prepared, now: datetime.datetime) -> datetime.datetime:
    """Return when the request expires. A reminder's does not long outlive its first ring."""
    lapses_at = prepared.preview and prepared.preview.lapses_at
    return min(max(lapses_at, now + PREVIEW_LIFE), now + REQUEST_LIFE) if lapses_at else now + REQUEST_LIFE
