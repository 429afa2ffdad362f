"""What an attempt is to do, read back from its proposal."""

import datetime
from collections.abc import Sequence
from zoneinfo import ZoneInfo

from sayso import actions
from sayso.accounts import without_secrets
from sayso.calls import Context, Prepared
from sayso.errors import Unclear
from sayso.hashes import hash_json, hash_text
from sayso.hooks import Event
from sayso_executor.attempts import ClaimedAttempt
from sayso_shared.chat.previews import complete
from sayso_shared.chat.proposals import read_payload_if_any
from sayso_shared.people.zones import is_known_zone
from sayso_shared.plugin_host.contracts import Contract
from sayso_shared.plugin_host.registry import Registry
from sayso_shared.records import record, replace


@record
class Approved:
    """What the person approved: one action of one build, with its input and its context."""

    registry: Registry
    contract: Contract
    prepared: Prepared
    context: Context
    plugins: Sequence[str]
    """The ids of the plugins that the person could use when the preview was drawn."""
    secrets_revision: str = ""
    """The revision of the secrets that the person's account had then."""

    def reads_as(self, preview_hash: str | None) -> bool:
        """Return whether the preview, if drawn again as of the moment when it was asked for, has this hash."""
        plugin, person = self.contract.plugin, replace(self.context.person, plugins=self.plugins)
        context = Context(person, plugin.settings, account=self.context.account)
        try:
            drawn = plugin.calls.preview(self.contract.action.name, self.prepared, context, {})
        except Unclear:
            return False
        shown = complete(drawn, self.prepared.content, is_trusted=not plugin.is_installed)
        return hash_json(vars(shown)) == preview_hash

    def event(self, state: str = "") -> Event:
        """Return the proposal as a hook is told of it."""
        return Event(self.contract.plugin.manifest.id, self.contract.action.name, self.prepared.content, state)


def read_approved(registry: Registry, attempt: ClaimedAttempt) -> Approved | None:
    """Return what was approved, or None if the plugin, its policy or the payload has changed or cannot be read."""
    contract = registry.contracts.get(attempt.contract_digest or "")
    if contract is None or attempt.payload is None or hash_text(attempt.payload) != attempt.payload_hash:
        return None
    if not (payload := read_payload_if_any(attempt.payload)) or not is_known_zone(payload.timezone):
        return None
    asked_at = datetime.datetime.fromisoformat(payload.asked_at) if payload.asked_at else attempt.created_at
    now = asked_at.astimezone(ZoneInfo(payload.timezone))
    context = Context(
        actions.Person(payload.timezone, now, id=payload.person_id, name=payload.name),
        contract.plugin.settings,
        attempt=actions.Attempt(str(attempt.id), attempt.created_at),
        account=without_secrets(contract.plugin.manifest.account_schema, payload.account or {}),
    )
    prepared = Prepared(payload.content, payload.target)
    return Approved(registry, contract, prepared, context, payload.plugins, payload.secrets_revision)
