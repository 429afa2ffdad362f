"""A try's writes to the person's own settings and files: how they are noted, and stored with the attempt's ending.

Few plugins make them, so the modules for accounts are imported late, and the journey's statement knows nothing of them.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, select

from sayso.account_writes import ACCOUNT_WRITERS, AccountWriter, AccountWrites
from sayso_executor.attempts import FINISH_ATTEMPTS, Ending, Verdict
from sayso_shared.db.database import Database, as_parameter, lock_until_commit
from sayso_shared.db.tables import installed_plugins as plugins
from sayso_shared.plugin_host import attachments
from sayso_shared.plugin_host.contracts import Contract


def account_writer(db: Database, contract: Contract, person_id: int) -> AccountWriter | None:
    """Return the services with which one try of this action notes its writes, or None if it asks for neither."""
    if ACCOUNT_WRITERS.isdisjoint(contract.action.methods["execute"]):
        return None
    from sayso_shared.plugin_host.installed import setting_values

    manifest = contract.plugin.manifest

    def stored_names() -> tuple[Collection[str], Collection[str]]:
        with db.begin() as connection:
            admins = attachments.admin_sizes(connection, manifest.id)
            return admins, attachments.own_sizes(connection, manifest.id, person_id)

    def find_fault(name: str, value: Any) -> str | None:
        return setting_values.fault(setting_values.of_account(manifest), name, value)

    return AccountWriter(manifest, contract.action, stored_names, find_fault)


def finish_with_account_writes(db: Database, endings: Sequence[Ending]) -> list[Verdict]:
    """Store each ending in one transaction with its writes to the account, and return a verdict for each."""
    return [_finish(db, ending) for ending in endings]


def _finish(db: Database, ending: Ending) -> Verdict:
    writes = ending.account_writes
    with db.begin() as connection:
        # If the plugin has been removed meanwhile, its accounts are gone, and the writes are dropped.
        is_installed = writes and connection.scalar(
            select(plugins.c.id).where(plugins.c.id == writes.manifest.id).with_for_update(read=True, key_share=True)
        )
        if writes and not _has_room(connection, writes, ending.person_id):
            return "too_many_files"
        endings = as_parameter([replace(ending, account_writes=None)])
        row = connection.execute(FINISH_ATTEMPTS, {"endings": endings}).first()
        verdict: Verdict = row.verdict if row else "lease_lost"
        if verdict == "finished" and writes and is_installed:
            _store(connection, writes, ending.person_id)
    return verdict


def _has_room(connection: Connection, writes: AccountWrites, person_id: int) -> bool:
    """Count the person's files again, since another attempt may have stored some during this try.

    After an effect outside Sayso it is too late to refuse, and a file too many is better than a lost one.
    """
    if writes.follows_effect or not writes.attachments:
        return True
    lock_until_commit(connection, f"files of {person_id}")
    return writes.has_room(attachments.own_sizes(connection, writes.manifest.id, person_id))


def _store(connection: Connection, writes: AccountWrites, person_id: int) -> None:
    from sayso_shared.plugin_host.installed.accounts import write_settings

    if writes.settings:
        values = {name: value for name, value in writes.settings.items() if value is not None}
        write_settings(connection, writes.manifest, person_id, values, unset=writes.settings.keys() - values.keys())
    attachments.write_own(connection, writes.manifest.id, person_id, writes.attachments)
