"""What an attempt is to do, read back from its proposal."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

from sayso import actions
from sayso.calls import Context, Prepared
from sayso.errors import Unclear
from sayso.hashes import hash_json, hash_text
from sayso.hooks import Event
from sayso_executor.attempts import ClaimedAttempt
from sayso_shared.chat.previews import complete
from sayso_shared.chat.proposals import Payload, read_payload
from sayso_shared.logs import log
from sayso_shared.plugin_host.registry import Contract, Registry

UNREADABLE = ValueError, KeyError, OSError


@dataclass(frozen=True)
class Approved:
    """What the person approved: one action of one build, with its input and its context."""

    registry: Registry
    contract: Contract
    prepared: Prepared
    context: Context
    plugins: Sequence[str]
    """The ids of the plugins that the person could use when the preview was drawn."""

    def reads_as(self, preview_hash: str | None) -> bool:
        """Return whether the preview, if drawn again as of the moment when it was asked for, has this hash."""
        plugin, person = self.contract.plugin, replace(self.context.person, plugins=self.plugins)
        try:
            drawn = plugin.calls.preview(self.contract.action.name, self.prepared, Context(person, plugin.settings), {})
        except Unclear:
            return False
        return (
            hash_json(vars(complete(drawn, self.prepared.content, is_trusted=not plugin.is_installed))) == preview_hash
        )

    def event(self, state: str = "") -> Event:
        """Return the proposal as a hook is told of it."""
        return Event(self.contract.plugin.manifest.id, self.contract.action.name, self.prepared.content, state)


def read_approved(registry: Registry, attempt: ClaimedAttempt) -> Approved | None:
    """Return what was approved, or None if the plugin, its policy or the payload has changed or cannot be read."""
    contract = registry.contracts.get(attempt.contract_digest or "")
    if contract is None or attempt.payload is None or hash_text(attempt.payload) != attempt.payload_hash:
        return None
    try:
        payload, person = _read_payload(attempt.payload, attempt)
    except UNREADABLE:
        return None
    context = Context(person, contract.plugin.settings, attempt=actions.Attempt(str(attempt.id), attempt.created_at))
    return Approved(registry, contract, Prepared(payload.content, payload.target), context, payload.plugins)


def without_unreadable_payload(attempt: ClaimedAttempt) -> ClaimedAttempt:
    """Return the attempt as if retention had removed its payload, if that cannot be read, so that it can still end."""
    try:
        if attempt.payload:
            _read_payload(attempt.payload, attempt)
    except UNREADABLE as error:
        log.error("proposal_unreadable", attempt=attempt.id, error=error)
        return replace(attempt, payload=None)
    return attempt


def _read_payload(text: str, attempt: ClaimedAttempt) -> tuple[Payload, actions.Person]:
    """Return the payload, and its person as of the moment when they asked."""
    payload = read_payload(text)
    asked_at = datetime.datetime.fromisoformat(payload.asked_at) if payload.asked_at else attempt.created_at
    return payload, actions.Person(payload.timezone, asked_at.astimezone(ZoneInfo(payload.timezone)))
