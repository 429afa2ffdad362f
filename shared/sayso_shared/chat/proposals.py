"""What a proposal binds. It is written once, and the executor acts on nothing else."""

import datetime
from collections.abc import Sequence
from typing import Any, NamedTuple
from uuid import UUID

from pydantic import TypeAdapter, ValidationError

from sayso.actions import Person, Preview
from sayso.calls import Prepared
from sayso.hashes import canonical, hash_json, hash_text
from sayso_shared.ids import new_id
from sayso_shared.plugin_host.contracts import Contract
from sayso_shared.plugin_host.open_account import NO_ACCOUNT, OpenAccount
from sayso_shared.plugin_host.second_approvals import find_ruled_permissions
from sayso_shared.plugin_host.singles import BoundSingle
from sayso_shared.records import record

PREVIEW_LIFE = datetime.timedelta(minutes=30)
SHORTCUT_LIFE = datetime.timedelta(days=30)


class Asker(NamedTuple):
    """The person for whom a proposal is made, and their conversation."""

    person_id: int
    conversation_id: UUID | None
    person: Person


@record
class Payload:
    """All that an approval covers. It is stored as canonical JSON, and bound by its hash."""

    terms: dict[str, str]
    """The contract's terms: its plugin, hashes, action, operation, effect, destination and permission."""
    content: dict[str, Any]
    target: Any
    """What the action resolved, with its revision."""
    person_id: int
    timezone: str
    asked_at: str | None
    """When the person asked, or None for a shortcut with no preview, which is asked for by its tap."""
    conversation_id: str | None
    draft_revision: int
    expires_at: str
    plugins: Sequence[str] = ()
    """The ids of the plugins that the person could use, on which the preview may depend."""
    name: str = ""
    """The person's name when they asked."""
    account: dict[str, Any] | None = None
    """The settings of the person's account, with which the preview was drawn and the action will run."""
    secrets_revision: str = ""
    """The revision of the account's secrets. With other secrets, the action could reach somebody else's things."""
    announced_lists: Sequence[str] = ()
    """The ids of the shared lists to which an installed plugin may write, since its preview named their readers."""


read_payload = TypeAdapter(Payload).validate_json


def read_payload_if_any(text: str | None) -> Payload | None:
    """Return the stored payload, or None if retention has deleted it or it cannot be read."""
    try:
        return read_payload(text) if text else None
    except ValidationError:
        return None


@record
class NewProposal:
    """A row for `proposals` that is yet to be stored."""

    id: UUID
    draft_id: UUID | None
    version: int
    payload: str
    payload_hash: str
    preview_hash: str
    plugin: str
    action: str
    contract_digest: str
    permissions: list[str]
    roles: list[str]
    is_outside: bool
    expires_at: datetime.datetime
    single_contracts: dict[str, str] | None = None
    """For a batch, the plugin's id for the hash of each contract that one of its items is also under."""
    preview: Preview | None = None
    """What the person saw of an action outside Sayso, for the recap if its outcome is unknown.

    Under an approval rule every proposal keeps it, since the approver must be shown the same.
    """
    lapses_at: datetime.datetime | None = None
    """When the person is to be told that they have not approved it, if its preview asks for that."""
    onward: object = None
    """The errand that goes on once this has succeeded, if there is one."""
    baseline: dict[str, Any] | None = None
    """For each event that makes its preview stale, the value that the event would change."""
    request_id: UUID | None = None
    """The request of which it is a receiver's copy."""
    created_at: datetime.datetime | None = None
    """If it only shows an earlier proposal again, that one's time, so that a list's later members count as new."""


class Version(NamedTuple):
    """The place of a proposal among those of its draft."""

    draft_id: UUID
    draft_revision: int
    number: int


class OpenRequest(NamedTuple):
    """The request that a proposal answers. The two expire together."""

    id: UUID
    expires_at: datetime.datetime


def propose(
    contract: Contract,
    content: dict[str, Any],
    target: Any,
    asker: Asker,
    shown: object,
    now: datetime.datetime,
    version: Version | None = None,
    singles: Sequence[BoundSingle] = (),
    account: OpenAccount = NO_ACCOUNT,
    request: OpenRequest | None = None,
    announced_lists: Sequence[str] = (),
    *,
    is_drawn: bool = False,
) -> NewProposal:
    """Return a proposal that binds this content, target and preview. `now` is the database's time.

    With neither a draft's `version` nor a `request` it is a shortcut: a button that is approved by its own tap.
    One that `is_drawn` has a preview all the same, and so runs as of that moment, however late it is approved.
    A batch needs all the authority that its `singles` would.
    """
    contracts = dict.fromkeys([contract, *(each.contract for each in singles)])
    expires_at = request.expires_at if request else now + (PREVIEW_LIFE if version else SHORTCUT_LIFE)
    has_preview = version or request or is_drawn
    payload = Payload(
        terms=contract.terms,
        content=content,
        target=target,
        person_id=asker.person_id,
        timezone=asker.person.timezone,
        asked_at=asker.person.now.isoformat() if has_preview else None,
        conversation_id=str(asker.conversation_id) if asker.conversation_id else None,
        draft_revision=version.draft_revision if version else 0,
        expires_at=expires_at.isoformat(),
        plugins=asker.person.plugins if has_preview else (),
        name=asker.person.name,
        account=account.settings or None,
        secrets_revision=account.secrets_revision,
        announced_lists=announced_lists,
    )
    text = canonical(vars(payload))
    permissions = [needed for each in contracts for needed in each.permissions]
    if contract.all_rules:
        permissions += find_ruled_permissions(contract, Prepared(content, target))
    return NewProposal(
        id=new_id(),
        draft_id=version.draft_id if version else None,
        version=version.number if version else 1,
        payload=text,
        payload_hash=hash_text(text),
        preview_hash=hash_json(shown),
        plugin=contract.plugin.manifest.id,
        action=contract.action.name,
        contract_digest=contract.hash,
        permissions=list(dict.fromkeys(permissions)),
        roles=[role for role in contract.roles if all(role in each.roles for each in contracts)],
        is_outside=contract.is_outside,
        expires_at=expires_at,
        single_contracts={own.hash: own.plugin.manifest.id for _, own in singles} or None,
        request_id=request.id if request else None,
    )
